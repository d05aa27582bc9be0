package run

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/data/tabular"
	"github.com/curbench-go/curbench/internal/declare/limit"
	"github.com/curbench-go/curbench/internal/declare/param"
	"github.com/curbench-go/curbench/internal/declare/protocol"
	"github.com/curbench-go/curbench/internal/judge"
	"github.com/curbench-go/curbench/internal/maths/copies"
	"github.com/curbench-go/curbench/internal/maths/floating"
	"github.com/curbench-go/curbench/internal/message/quantity"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/internal/setup"
	"github.com/curbench-go/curbench/internal/store"
	"github.com/curbench-go/curbench/method"
	"github.com/curbench-go/curbench/metric"
	"github.com/curbench-go/curbench/model"
	"github.com/curbench-go/curbench/tensor"
	"github.com/curbench-go/curbench/train"
)

// OutsideConfig describes a run whose net and data live elsewhere.
type OutsideConfig struct {
	Method string         `json:"method"`
	Params map[string]any `json:"params"`
	Labels []int          `json:"labels"`
	// Classes defaults to one more than the largest label.
	Classes int   `json:"classes"`
	Epochs  int   `json:"epochs"`
	Seed    int64 `json:"seed"`
	// Data, Net and Metric are names for the report.
	Data   string `json:"data"`
	Net    string `json:"net"`
	Metric string `json:"metric"`
	// BatchSize and LearningRate are 0 if they are not known.
	BatchSize    int     `json:"batch_size"`
	LearningRate float64 `json:"learning_rate"`
	// Out is the folder of runs. If it is empty, nothing is stored.
	Out string `json:"out"`
	// Teacher and Features have a row for each example, or are nil.
	Teacher, Features [][]float32 `json:"-"`
}

// Outside is such a run. Its owner steps a train.Loop, and only the finished run is stored.
type Outside struct {
	experiment
	given OutsideConfig
}

// PrepareOutside checks a config, and that its folder of runs can be written.
func PrepareOutside(c OutsideConfig) (o *Outside, err error) {
	if err := c.check(); err != nil {
		return nil, err
	}
	o = &Outside{given: c}
	o.Config.Seed = c.Seed
	o.judge = &runJudge{run: &o.experiment, given: c.Features, found: map[judge.Kind]*train.Findings{}}
	o.env = setup.NewEnv(setup.Options{Out: c.Out, Wait: true})
	o.Net, o.Plan = &model.Spec{}, &model.Plan{}
	o.recipe = model.Recipe{Epochs: c.Epochs, Rate: cmp.Or(c.LearningRate, 1e-3)}
	o.Dataset = &data.Dataset{Labels: c.Labels, Metric: metric.Metric(c.Metric), Status: data.Own}
	for class := range c.Classes {
		o.Dataset.Classes = append(o.Dataset.Classes, strconv.Itoa(class))
	}
	if len(c.Features) > 0 && len(c.Features[0]) > 0 {
		o.Dataset.Copies = copies.Among(tabular.NewSet(slices.Concat(c.Features...), len(c.Features[0])))
		o.Dataset.Groups = o.Dataset.Copies
	}
	o.Dataset.Train = data.Span(0, len(c.Labels))
	o.split = &data.Split{Dataset: o.Dataset, Train: o.Dataset.Train, TrainLabels: c.Labels}
	if err := o.configure(); err != nil {
		return nil, err
	}
	labels := sha256.Sum256(fmt.Append(nil, c.Labels, c.Classes, c.Metric))
	o.record, err = o.identifyMethod(store.Record{
		Format:  store.Format,
		Config:  setup.Config{Data: c.Data, Net: c.Net, Params: map[string]any{}, Seed: c.Seed, LearningRate: c.LearningRate},
		Outside: true,
		Hashes:  map[string]string{"data": fmt.Sprintf("%x", labels)},
	})
	if err != nil {
		return nil, err
	}
	return o, requireWritable(c.Out)
}

// check also fills in the classes.
func (c *OutsideConfig) check() error {
	if c.Epochs == 0 {
		return usage.Errorf("the number of epochs must be above 0")
	}
	_, err := setup.CheckRecipe(setup.Config{Epochs: c.Epochs, BatchSize: c.BatchSize, LearningRate: c.LearningRate})
	if err != nil {
		return err
	}
	if len(c.Labels) == 0 {
		return usage.Errorf("there are no labels; give one for each training example")
	}
	c.Classes = cmp.Or(c.Classes, min(max(slices.Max(c.Labels), 0), limit.Classes-1)+1)
	for id, label := range c.Labels {
		if label < 0 || label >= c.Classes {
			return usage.Errorf("the label of example %d is %d, and the classes are from 0 to %d",
				id, label, c.Classes-1)
		}
	}
	switch {
	case c.Classes < 2 || c.Classes > limit.Classes:
		return usage.Errorf("there must be from 2 to %d classes, not %d", limit.Classes, c.Classes)
	case c.Data == "" || c.Net == "" || c.Metric == "":
		return usage.Errorf("data, net and metric are names for the report, and cannot be empty")
	case len(c.Teacher) > 0 && len(c.Teacher[0]) != c.Classes:
		return usage.Errorf("the teacher has %d logits for each example, and there are %d classes",
			len(c.Teacher[0]), c.Classes)
	}
	return cmp.Or(
		checkRows("the teacher's logits", c.Teacher, len(c.Labels), hasFiniteLargest),
		checkRows("the features", c.Features, len(c.Labels), floating.AllFinite),
	)
}

// hasFiniteLargest lets −∞ mask some of the classes. With a NaN the largest is NaN.
func hasFiniteLargest(logits []float32) bool { return floating.IsFinite(slices.Max(logits)) }

func checkRows(name string, rows [][]float32, examples int, finite func([]float32) bool) error {
	if rows != nil && len(rows) != examples {
		return usage.Errorf("%s have %d rows, and there are %d labels", name, len(rows), examples)
	}
	for id, row := range rows {
		if !finite(row) {
			return usage.Errorf("%s are not finite for example %d", name, id)
		}
	}
	return nil
}

// requireWritable fails before the training, since the run is written after it.
func requireWritable(out string) error {
	if out == "" {
		return nil
	}
	_ = os.MkdirAll(out, 0o777) // the trial fails too
	trial, err := os.CreateTemp(out, ".trial")
	if err != nil {
		return fmt.Errorf("cannot write the run's folder in %s: %w", out, err)
	}
	return cmp.Or(trial.Close(), os.Remove(trial.Name()))
}

func (o *Outside) configure() (err error) {
	c := o.given
	if o.Method, err = method.Lookup(c.Method); err != nil {
		return err
	}
	o.Config.Params = map[string]any{}
	maps.Copy(o.Config.Params, c.Params)
	isTeacher := func(f param.Field) bool { return f.Is("teacher") }
	if c.Teacher != nil && slices.ContainsFunc(param.Fields(o.Method.New()), isTeacher) {
		o.Config.Params["teacher"] = "given" // or the record would name one of ours
	}
	if o.Hooks, err = o.Method.Configure(o.Config.Params, c.Epochs); err != nil {
		return err
	}
	o.params = map[string]any{}
	for _, field := range param.Fields(o.Hooks) {
		o.params[field.Name] = field.Value()
	}
	if err := o.checkNeeds(); err != nil {
		return err
	}
	return o.Method.Applies(o.Hooks, o.Method.Domain, c.Classes) // only the owner knows the domain
}

// Classes returns their number.
func (o *Outside) Classes() int { return o.given.Classes }

// Describe names what two loops must have in common, to share a state or to be ranks of one training.
func (o *Outside) Describe() string {
	r := o.record
	words := []string{r.Method}
	for _, name := range slices.Sorted(maps.Keys(r.Params)) {
		value := cmp.Or(r.Hashes["param."+name], param.Format(r.Params[name]))
		words = append(words, name+"="+value)
	}
	if source := r.Hashes[store.Source]; source != "" {
		words = append(words, fmt.Sprintf("from source %.10s", source))
	}
	return fmt.Sprintf("%s (revision %d), seed %d, %s, %s (%.10s)",
		strings.Join(words, " "), r.MethodRevision, r.Seed,
		quantity.Count(r.Epochs, "epoch"), quantity.Count(len(o.given.Labels), "label"), r.Hashes["data"])
}

// Job returns that of a loop, with a method that has not started.
func (o *Outside) Job(dev *tensor.Device) (train.Job, error) {
	hooks, err := o.Method.Configure(o.Config.Params, o.recipe.Epochs)
	return train.Job{
		Device:    dev,
		Split:     o.split,
		Recipe:    o.recipe,
		Method:    hooks,
		Teacher:   givenLogits(o.given.Teacher),
		Judge:     o.judge,
		Seed:      o.given.Seed,
		BatchSize: cmp.Or(o.given.BatchSize, protocol.BatchSize),
	}, err
}

// givenLogits is a teacher that has scored the examples already.
type givenLogits [][]float32

// Logits implements train.Teacher.
func (g givenLogits) Logits(_ context.Context, rows []int) (logits [][]float32, err error) {
	if g == nil {
		return nil, usage.Errorf("the method asks for a teacher's logits; give them as teacher=…")
	}
	for _, row := range rows {
		logits = append(logits, slices.Clone(g[row]))
	}
	return logits, nil
}
