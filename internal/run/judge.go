package run

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/internal/run/task"
	"github.com/curbench-go/curbench/internal/setup"

	"github.com/curbench-go/curbench/internal/describe"
	"github.com/curbench-go/curbench/internal/judge"
	"github.com/curbench-go/curbench/internal/maths/random"
	"github.com/curbench-go/curbench/internal/run/frozen"
	"github.com/curbench-go/curbench/internal/run/trained"
	"github.com/curbench-go/curbench/internal/store"
	"github.com/curbench-go/curbench/internal/weights"
	"github.com/curbench-go/curbench/metric"
	"github.com/curbench-go/curbench/tensor"
	"github.com/curbench-go/curbench/train"
)

// runJudge is the judge of a run. Its findings have a folder under OUT/probes, which all methods share,
// and all nets that give it the same features.
type runJudge struct {
	run *experiment
	dev *tensor.Device // the run's

	// These are for an outside run.
	given [][]float32 // features
	found map[judge.Kind]*train.Findings

	// These are set by findBody.
	body     *frozen.Body // nil unless the features are pretrained
	bodyHash string

	// These are about the latest fit.
	task    judge.Task
	weights [][]float32
	wrong   [2]float64

	// These are set by inquire.
	inquiry *judge.Inquiry
	fitted  train.Findings // what that cost
}

// Scores implements train.Judge.
func (j *runJudge) Scores(ctx context.Context, kind string, rows, labels []int) (*train.Findings, error) {
	e := j.run
	j.task = judge.NewTask(e.Dataset, rows, labels, random.Seed(e.Config.Seed).For("judge"))
	j.task.Threads = e.env.Threads
	j.task.Quick = !e.record.Outside && (e.Dataset.Origin != nil || j.readsWords())
	if j.task.Blend = kind == blend; !j.task.Blend {
		j.task.Kind = judge.Kind(kind)
	}
	if e.record.Outside {
		return j.inMemory(ctx)
	}
	record, err := j.identify(ctx, kind)
	if err != nil {
		return nil, err
	}
	findings, err := store.FindOnce(ctx, e.env, record, j.read, func(folder store.Folder) error {
		return j.fitInto(ctx, folder)
	})
	if err != nil {
		return nil, fmt.Errorf("the judge: %w", err)
	}
	if j.body != nil && !e.Config.Freeze { // a frozen run needs the same features without a judge
		findings.Cost.Forward = int64(len(rows))
	}
	return findings, nil
}

// inMemory fits once for each kind, since an outside run has no folder before it ends.
func (j *runJudge) inMemory(ctx context.Context) (*train.Findings, error) {
	if j.given == nil {
		return nil, usage.Errorf("the method asks for a judge; give its fixed features as features=…")
	}
	if found := j.found[j.task.Kind]; found != nil {
		return found, nil
	}
	start := time.Now()
	j.task.Features = []describe.Features{describe.Vectors("the given features", j.given)}
	findings, err := j.task.Fit(ctx)
	if err != nil {
		return nil, fmt.Errorf("the judge: %w", err)
	}
	j.found[j.task.Kind] = &train.Findings{Last: findings.Scores, Seconds: time.Since(start).Seconds()}
	return j.found[j.task.Kind], nil
}

// findBody takes the run's pretrained net as it was before any training, if it has one.
func (j *runJudge) findBody(ctx context.Context) (err error) {
	e := j.run
	if j.body != nil {
		return nil
	}
	j.body, j.bodyHash = e.Body, e.PretrainedHash
	if e.Body == nil && e.Plan.Weights != nil {
		j.body, j.bodyHash, err = task.OpenBody(ctx, e.Net, e.Config.Pretrained, e.split.Dataset, e.env)
	}
	return err
}

func (j *runJudge) loadFeatures(ctx context.Context) (err error) {
	e := j.run
	work := e.featureWork(j.dev)
	switch {
	case j.task.Features != nil:
	case j.task.Blend || j.body == nil || j.readsWords():
		j.task.Features, err = task.JudgeFeatures(ctx, j.body, work, e.Dataset.Examples, j.task.Rows)
		if all := j.task.Features; len(all) == 2 && !j.task.Blend {
			j.task.Features = []describe.Features{j.task.SideBySide(all[0], all[1])}
		}
	default:
		j.task.Features = make([]describe.Features, 1)
		j.task.Features[0], err = j.body.Describe(ctx, work, j.task.Rows)
	}
	return err
}

// readsWords reports whether the run's head does. A judge that saw less than the net would overrule good labels.
func (j *runJudge) readsWords() bool { return j.run.Plan.Head.Sparse.Inputs > 0 }

// identify leaves out all that only concerns the net's training.
func (j *runJudge) identify(ctx context.Context, kind string) (store.Record, error) {
	r, err := j.run.identifyTask()
	if err := cmp.Or(err, j.findBody(ctx)); err != nil {
		return r, err
	}
	if kind == blend && r.ReviewBy != setup.ByPerson { // it comes before any simulated answer
		r.Config = setup.WithoutAnswers(r.Config)
		delete(r.Hashes, "questions")
	}
	r.Method = "judge"
	r.MethodRevision = judge.Revision
	r.Params["kind"] = kind
	j.run.identifyGroups(r)
	r.BatchSize = 0
	r.LearningRate = 0
	r.Schedule = ""
	r.Freeze = false
	if kind == blend || !j.readsWords() {
		delete(r.Hashes, store.Words)
	}
	r.Hashes["pretrained"] = j.bodyHash
	if body := j.run.Body; body != nil && body.BearsIntegers && r.Precision == "" {
		r.Precision = "int8" // a fine-tuned run's judge, in fp32, is another
	}
	if j.body == nil {
		r.Net = "fixed"
		r.NetRevision = 0
		r.Pretrained = ""
		r.Precision = ""
		delete(r.Hashes, "pretrained")
		delete(r.Hashes, store.Executable)
	}
	return r, nil
}

func (j *runJudge) fitInto(ctx context.Context, folder store.Folder) error {
	start := time.Now()
	if err := j.loadFeatures(ctx); err != nil {
		return err
	}
	j.run.env.Logf("fitting a judge on %s, in %s", j.task.FeatureNames(), folder)
	findings, err := j.task.Fit(ctx)
	if err != nil {
		return err
	}
	bold, cautious := judge.Calibrate(findings.Scores, j.task.Labels)
	return folder.SealFindings(&weights.File{
		Arrays: map[string]weights.Array{
			"scores":  store.Matrix(findings.Scores),
			"weights": store.Matrix(findings.Weights),
		},
		Metadata: map[string]string{
			"seconds": fmt.Sprint(time.Since(start).Seconds()),
			"wrong":   fmt.Sprint(min(cautious.Wrong, bold.Wrong), max(cautious.Wrong, bold.Wrong)),
			"penalty": fmt.Sprint(findings.Penalty),
		},
	})
}

func (j *runJudge) read(folder store.Folder) (*train.Findings, error) {
	file, err := folder.OpenFindings()
	if err != nil {
		return nil, err
	}
	classes := j.task.Classes
	f := &train.Findings{Last: store.RowsOf(file.Arrays["scores"], len(j.task.Rows), classes)}
	fitted := file.Arrays["weights"]
	j.weights = store.RowsOf(fitted, classes, max(len(fitted.Values)/classes, 1))
	numbers := file.Metadata["seconds"] + " " + file.Metadata["wrong"]
	_, err = fmt.Sscan(numbers, &f.Seconds, &j.wrong[0], &j.wrong[1])
	if err != nil || f.Last == nil || j.weights == nil {
		return nil, folder.Damaged(store.Findings, "it holds another judge's findings")
	}
	return f, nil
}

// report adds the judge's own score to the result, if the method had one. Only here, after training,
// does it meet the test set.
func (j *runJudge) report(ctx context.Context, result *store.Result) error {
	if j.weights == nil || j.task.Blend {
		return nil
	}
	if err := j.loadFeatures(ctx); err != nil {
		return fmt.Errorf("the judge: %w", err)
	}
	_, rows := trained.Reported(j.run.split)
	scores, err := j.task.Predict(ctx, j.weights, rows)
	if err != nil {
		return fmt.Errorf("the judge: %w", err)
	}
	dataset := j.run.split.Dataset
	score, _ := dataset.Metric.Score(dataset.LabelsOf(rows), scores) // the net's score has warned
	result.Judge = &store.Judge{
		Kind:       string(j.task.Kind),
		Features:   j.task.Features[0].Name,
		Pretrained: j.body != nil,
		Score:      metric.Value(score),
		Wrong:      j.wrong,
	}
	if least, most := j.wrong[0], j.wrong[1]; most-least > judge.Undecided {
		result.RunWarnings = append(result.RunWarnings, fmt.Sprintf("the judge cannot tell "+
			"whether %.0f%% or %.0f%% of the labels are wrong; compare the run with base", 100*least, 100*most))
	}
	if result.Judge.Score > result.Score {
		result.RunWarnings = append(result.RunWarnings, "the judge alone scores higher than the net; "+
			"another net, or more epochs, may do better")
	}
	return nil
}
