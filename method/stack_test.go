package method

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/declare/param"
	"github.com/curbench-go/curbench/internal/maths/lists"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
	"github.com/curbench-go/curbench/internal/testkit/testnet"
	"github.com/curbench-go/curbench/train"
)

func lookup(t *testing.T, name string) *Spec {
	t.Helper()
	spec, err := Lookup(name)
	testenv.Must(t, err)
	return spec
}

func TestWhatCannotStackIsRefusedByName(t *testing.T) {
	for name, message := range map[string]string{
		"spl+ttcl":                   "spl and ttcl both choose the examples",
		"gce+selective_backprop+rs2": "selective_backprop and rs2 both choose the examples",
		"crossfit+label_smoothing":   "crossfit and label_smoothing both set the targets",
		"lgl+label_smoothing":        "both set the targets",
		"lgl+logit_adjust":           "both put an offset on the logits",
		"adaptive_cl+elr":            "both write an example's loss",
		"mixup+efficient_train":      "both change the images",
		"mixup+competence":           "mixup needs vision data and competence needs text data",
		"gce+dcl":                    "dcl cannot be stacked: it writes the whole of the loss",
		"dds+gce":                    "dds cannot be stacked: it takes hold of the net",
		"base+gce":                   "base cannot be stacked",
		"gce+GCE":                    "gce is in the stack twice",
		"gce+":                       `unknown method ""`,
	} {
		_, err := Lookup(name)
		testenv.WantError(t, err, message)
	}
}

func TestAStackHasOneSpellingAndItsMethodsNeeds(t *testing.T) {
	spec := lookup(t, "Logit_Adjust+crossfit")
	want(t, "name", spec.Name, "crossfit+logit_adjust")
	want(t, "parts", spec.Parts(), "[examples targets offset]")
	want(t, "needs", spec.Needs, "[judge net probes]")
	want(t, "cuts", spec.Cuts, "true")
	want(t, "narrowed", spec.Narrow(configure(t, spec.Name+" mode=loss", 1)).Needs, "[judge]")
	want(t, "teacher", train.PartsOf(configure(t, "gce+ttcl teacher=same", 1)).Teacher(), "same")
	err := lookup(t, "gce+lgl").Applies(configure(t, "gce+lgl", 1), data.Graph, 2)
	testenv.WantError(t, err, "at least 3 classes")
}

func TestAStackChangesWithTheCodeOfAnyMethod(t *testing.T) {
	with := func(revision int, source string) *Spec {
		other := *lookup(t, "elr")
		other.Revision, other.Source = revision, source
		return stackSpec([]*Spec{&other, lookup(t, "gce")})
	}
	want(t, "without a revision", with(0, "").Revision, "0")
	want(t, "without a source", with(1, "").Source, "")
	if a, b := with(1, "a"), with(2, "b"); a.Revision == b.Revision || a.Source == b.Source {
		t.Errorf("%+v is taken for %+v", a, b)
	}
}

func TestAStacksParameters(t *testing.T) {
	var got []string
	for _, f := range param.Fields(configure(t, "elr+class_balanced ELR.beta=0.5 lam=2", 100)) {
		got = append(got, f.Name+"="+f.String())
	}
	want(t, "parameters", got, "[elr.beta=0.5 elr.lam=2 class_balanced.beta=0.9999 class_balanced.defer=80]")
	want(t, "a method's own name", configure(t, "gce gce.q=0.5", 1).(*gce).Q, "0.5")

	for words, message := range map[string]string{
		"class_balanced+elr beta":          "set elr.beta or class_balanced.beta",
		"class_balanced+elr lam elr.lam":   "are the same parameter",
		"class_balanced+elr elr.defer":     "unknown class_balanced+elr parameter",
		"class_balanced+elr superloss.lam": "of superloss, and the method is class_balanced+elr",
		"elr superloss.lam":                "of superloss, and the method is elr",
		"class_balanced+elr defer":         "class_balanced.defer must be a whole number",
		"el2n+gce offset":                  "el2n: offset and keep must add up",
	} {
		keys, values := strings.Fields(words), map[string]any{}
		for _, key := range keys[1:] {
			values[key] = 0.75
		}
		_, err := lookup(t, keys[0]).Configure(values, 1)
		testenv.WantError(t, err, message)
	}
}

func TestWeightsMultiply(t *testing.T) {
	// With β = 0.5 the classes of 2 and 1 examples weigh 2/3 and 1, or 6/7 and 9/7 at a mean of 1.
	table := &testnet.Table{Rows: [][]float32{{0, 0}, {float32(math.Log(3)), 0}, {0, 0}}}
	m := configure(t, "gce+class_balanced q=1 beta=0.5", 1)
	got := weightsOf(testnet.Fit(t, table.Job(t, m, 1, []int{0, 0, 1})))
	if !testenv.Near(got, []float64{0.5 * 6 / 7, 0.75 * 6 / 7, 0.5 * 9 / 7}, 1e-6) {
		t.Errorf("the weights are %v", got)
	}
}

func TestWeightsGoByTheLossWithTheTargets(t *testing.T) {
	// The net gives 3/4 and 1/4, and the targets are 0.9 and 0.1. The record keeps the label's loss.
	table := &testnet.Table{Rows: [][]float32{{float32(math.Log(3)), 0}}}
	m := configure(t, "gce+label_smoothing q=1 smoothing=0.2", 1)
	e := testnet.Fit(t, table.Job(t, m, 1, nil)).Examples[0]
	wanted := []float64{math.Pow(0.75, 0.9) * math.Pow(0.25, 0.1), -math.Log(0.75)}
	if !testenv.Near([]float64{e.Weight, float64(e.Loss)}, wanted, 1e-6) {
		t.Errorf("the example is %+v", e)
	}
}

// swamped has 180 examples of the class 0 and 20 of the class 1, and a judge that knows them. Every fifth
// label is wrong, so the labels count 148 and 52.
func swamped() (table *testnet.Table, labels []int) {
	table = &testnet.Table{}
	for id := range 200 {
		class := id / 180
		table.Rows = append(table.Rows, []float32{float32(1 - class), float32(class)})
		if id%5 == 0 {
			class = 1 - class
		}
		labels = append(labels, class)
	}
	return table, labels
}

func TestClassSharesComeFromTheCorrectedTargets(t *testing.T) {
	for words, ratio := range map[string]float64{"logit_adjust": 148.0 / 52, "logit_adjust+crossfit": 9} {
		table, labels := swamped()
		offset := testnet.Fit(t, table.Job(t, configure(t, words+" tau=1", 1), 1, labels)).Net.Offset
		if got := math.Exp(float64(offset[1] - offset[0])); math.Abs(got/ratio-1) > 0.05 {
			t.Errorf("%s takes out a ratio of %v, not %v", words, got, ratio)
		}
	}

	// Each class gets half of the weight. The record has that times the trust in the label.
	table, labels := swamped()
	o := testnet.Fit(t, table.Job(t, configure(t, "class_balanced+crossfit", 1), 1, labels))
	got := lists.Pick(weightsOf(o), []int{0, 1, 180, 181})
	if !testenv.Near(got, []float64{0, 100.0 / 180, 0, 100.0 / 20}, 0.1) {
		t.Errorf("the weights are %v", got)
	}
}

func TestAStackResumes(t *testing.T) {
	for _, name := range []string{"crossfit+logit_adjust", "elr+infobatch+superloss", "class_balanced+mixup+spl"} {
		bits := func(name string, every int) string {
			job := func() train.Job {
				return testnet.Job(t, "lenet", configure(t, name, 4), 4, data.Setting{Noise: 0.5})
			}
			if every == 0 {
				return testnet.Bits(t, testnet.Fit(t, job()))
			}
			return testnet.Bits(t, testnet.FitInterrupted(t, job, every))
		}
		whole := bits(name, 0)
		if bits(name, 5) != whole {
			t.Errorf("resuming changed %s", name)
		}
		if strings.Contains(name, "logit_adjust") { // which trains as base does
			continue
		}
		members := strings.Split(name, "+")
		for i, member := range members {
			if bits(strings.Join(slices.Delete(slices.Clone(members), i, i+1), "+"), 0) == whole {
				t.Errorf("%s does nothing in %s", member, name)
			}
		}
	}
}

// assembled is a method whose hooks are made at run time.
type assembled struct{ parts train.Parts }

func (m *assembled) Parts() train.Parts { return m.parts }

func stackOf(all ...train.Parts) any {
	var members []*Spec
	for i, parts := range all {
		members = append(members, &Spec{Name: string(rune('a' + i)), New: func() any { return &assembled{parts} }})
	}
	return newStack(members)
}

func TestAStackOpensStartsAndStopsItsMethods(t *testing.T) {
	var calls []string
	method := func(name string, err error) train.Parts {
		note := func(call string) { calls = append(calls, call+" "+name) }
		return train.Parts{
			Open:  func() error { note("open"); return nil },
			Start: func(*train.Run) error { note("start"); return err },
			Stop:  func() { note("stop") },
		}
	}
	m := stackOf(method("a", errors.New("no")), method("b", nil))
	_, err := train.Fit(t.Context(), testnet.WithLosses(1, 2).Job(t, m, 1, nil))
	testenv.WantError(t, err, "a: no")
	want(t, "calls", strings.Join(calls, ", "), "open a, open b, start a, stop a, stop b")
}

func TestAStackTrainsOnNothingThatIsHeldOut(t *testing.T) {
	var held []int
	holder := train.Parts{Start: func(run *train.Run) (err error) {
		held, err = run.HoldOut(0.5)
		return err
	}}
	chooser := train.Parts{Select: func(run *train.Run) []int { return data.Span(0, run.Size()) }}
	table := testnet.WithLosses(1, 2, 3, 4)
	testnet.Fit(t, table.Job(t, stackOf(holder, chooser), 1, nil))
	want(t, "held and trained", slices.Sorted(slices.Values(append(held, table.Trained[0]...))), "[0 1 2 3]")
}

func TestAWrongNumberOfWeightsInAStack(t *testing.T) {
	weigher := func(n int) train.Parts {
		return train.Parts{Weights: func(*train.Step) []float64 { return make([]float64, n) }}
	}
	for _, m := range []any{stackOf(weigher(2), weigher(3)), stackOf(weigher(3), weigher(2))} {
		_, err := train.Fit(t.Context(), testnet.WithLosses(1, 2).Job(t, m, 1, nil))
		testenv.WantError(t, err, "3 weights for a batch of 2")
	}
}
