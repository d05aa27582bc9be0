package pymethod

import (
	"fmt"

	"github.com/curbench-go/curbench/internal/judge"
	"github.com/curbench-go/curbench/internal/weights"
	"github.com/curbench-go/curbench/internal/wire"
	"github.com/curbench-go/curbench/train"
)

// array tells NumPy how to read a payload.
type array struct {
	Type  string `json:"dtype"`
	Shape []int  `json:"shape"`
}

// answer takes a question of Python's Run, whose payload holds any ids that it is about.
func answer(run *train.Run, question wire.Message) (array, [][]byte) {
	ids := question.IDs(len(question.Payload) / 2)
	switch question.Kind {
	case "losses":
		return array{"float64", []int{len(ids)}}, [][]byte{doubles(run.LossesOf(ids))}
	case "last_losses":
		return array{"float64", []int{run.Size()}}, [][]byte{doubles(run.LastLosses())}
	case "order": // the one in which the built-in methods leave equal scores
		return array{"int64", []int{run.Size()}}, [][]byte{integers(run.Rand("ranking").Perm(run.Size()))}
	case "logits":
		return matrix(run.LogitsOf(ids))
	case "features":
		return matrix(run.Features())
	case "judge_scores":
		return matrix(run.JudgeScores(string(judge.Kernel)))
	}
	run.Abort(fmt.Errorf("the method asks for %q, which this version does not have", question.Kind))
	return array{}, nil
}

func matrix(rows [][]float32) (array, [][]byte) {
	width := 0
	payload := make([][]byte, len(rows))
	for i, row := range rows {
		width = len(row)
		payload[i] = weights.Bytes(row)
	}
	return array{"float32", []int{len(rows), width}}, payload
}
