package promises

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// These are a net of each domain that has generated data.
const (
	onGraphs = "--net gcn --data motifs"
	onImages = "--net lenet --data shapes"
	onTexts  = "--net lstm --data phrases --max-tokens 4" // in a third of the time
)

// params gives four epochs a curriculum, where the defaults would not.
var params = map[string]string{
	"logit_adjust": "--set tau=1", // the release's default
	"c2f":          "--set cluster_K=2",
	"dcl":          "--set lr_data_param=20",
	"lgl":          "--set grow_interval=3",
	"mcl":          "--set schedule_epoch=2",
	"scores":       "--set file=scores.csv",
}

type result struct {
	Dir     string
	Seconds float64 `json:"train_seconds"`
}

// trainsAlike has both trees train a method. They must write the same bits, and the new one must
// find the old one's run.
func trainsAlike(task, method string) gate {
	return func(old, now tree, scratch string) (broken []string, err error) {
		if err := writeScores(filepath.Join(scratch, "scores.csv")); err != nil {
			return nil, err
		}
		train := func(t tree, out string) (r result, err error) {
			arguments := fmt.Sprintf("run --json --epochs 4 --threads 1 --out %s %s --method %s %s",
				out, task, method, params[method])
			output, err := call(scratch, t.curbench, strings.Fields(arguments)...)
			if err == nil {
				err = json.Unmarshal([]byte(output), &r)
			}
			return r, err
		}
		before, err := train(old, "old")
		if err != nil {
			return nil, err
		}
		after, err := train(now, "now")
		if err != nil {
			return []string{err.Error()}, nil
		}
		if filepath.Base(before.Dir) != filepath.Base(after.Dir) {
			broken = append(broken, before.Dir+" became "+after.Dir)
		}
		// The best weights may be from an early epoch. The examples' losses are from the last.
		for _, name := range []string{"best.safetensors", "examples.csv"} {
			_, err := call(scratch, "cmp", filepath.Join(before.Dir, name), filepath.Join(after.Dir, name))
			if err != nil {
				broken = append(broken, name+" differs")
			}
		}
		if found, err := train(now, "old"); err != nil || found != before {
			broken = append(broken, fmt.Sprintf("%s was trained again: %v, %v", before.Dir, found, err))
		}
		return broken, nil
	}
}

// writeScores gives a difficulty to each example of the largest dataset.
func writeScores(path string) error {
	table := []byte("id,score\n")
	for id := range 3000 {
		table = fmt.Appendf(table, "%d,%d\n", id, id*id%101)
	}
	return os.WriteFile(path, table, 0o666)
}
