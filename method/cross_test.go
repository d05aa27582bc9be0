package method

import (
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/data/text"
	"github.com/curbench-go/curbench/internal/engine/checknets"
	"github.com/curbench-go/curbench/internal/engine/checkvalues"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
	"github.com/curbench-go/curbench/internal/testkit/testnet"
	"github.com/curbench-go/curbench/model"
	"github.com/curbench-go/curbench/train"
)

// variants has each option that takes a path of its own through a method.
var variants = []string{
	"spl grow_fn=geom start_rate=0.1 balanced=true", "spl grow_fn=root-2 order=hard", "ttcl order=random", "ttcl weight_fn=linear balanced=true",
	"spl weight_fn=logarithmic", "spl weight_fn=logistic", "scores weight_fn=polynomial-2", "mcl fe_lambda=1 initial_size=0 warm_epoch=0",
	"dihcl type=loss_change sample_type=exp warm_epoch=0", "dihcl type=prediction_flip sample_type=beta bottom_size=0 decay_rate=0",
	"adaptive_cl order=hard balanced=true gamma_decay=1", "lgl strategy=similar", "lgl strategy=dissimilar start_rate=0 grow_rate=0",
	"efficient_train rand_aug=0 crop_size=1 epochs=1", "cbs kernel_size=63 grow_factor=0", "superloss tau=1 fac=0 lam=1e-9",
	"dcl init_data_param=0 init_class_param=20 lr_class_param=1e6", "screener_net M=0", "lre meta_labels=clean meta_split=0.99",
	"mw_net hidden=1 weight_decay=0", "dds meta_split=0.001",
	"spl pace_by=step", "spl pace_by=step order=random balanced=true", "spl pace_by=step weight_fn=linear balanced=true",
	"ttcl pace_by=step weight_fn=logistic", "scores pace_by=step order=hard", "adaptive_cl pace_by=step",
	"infobatch prune_ratio=0.9 delta=1", "rs2 fraction=1e-9 replace=true", "rs2 fraction=0.7",
	"el2n probes=1 keep=1e-12 offset=0.99", "forgetting keep=1e-12",
	"selective_backprop prob_pow=1e9 history=1", "selective_backprop prob_pow=0",
	"rho_loss percent_train=1e-300 holdout=0.99", "coteaching forget_rate=1", "elr beta=0", "gce q=1",
	"aum percentile=100", "aum percentile=0", "mixup alpha=0.01", "mixup alpha=100",
	"confident folds=1000 drop=0.5 rank_by=normalized_margin", "logit_adjust mode=loss tau=1000",
	"class_balanced beta=0 defer=0", "competence c0=1 difficulty=length",
	"crossfit judge=net folds=2 trust=labels", "crossfit judge=linear start=1e-12 order=hard balanced=false",
	"adaptive_cl teacher=crossfit",
}

// defaults lists each method, with parameters under which four epochs on three classes have a curriculum.
func defaults() (all []string) {
	params := map[string]string{
		"c2f":       " cluster_K=2",
		"lgl":       " grow_interval=2",
		"mcl":       " schedule_epoch=2",
		"el2n":      " probes=2",
		"rs2":       " fraction=0.3",
		"confident": " folds=2",
	}
	for _, spec := range Specs() {
		all = append(all, spec.Name+params[spec.Name])
	}
	return all
}

// onceByDefault lists the methods that meet the slower nets only in the full tests.
var onceByDefault = strings.Fields("infobatch rs2 el2n forgetting selective_backprop rho_loss coteaching " +
	"elr gce aum label_smoothing confident crossfit logit_adjust class_balanced amend glc reviewed_only")

func TestEveryMethodInEveryDomain(t *testing.T) {
	nets := map[string]data.Domain{
		"lenet": data.Vision, "lstm": data.Text, "gin": data.Graph, "mlp": data.Tabular, "linear": data.Tabular,
		"tabmlp": data.Tabular,
	}
	onlyFor := map[string]data.Domain{
		"cbs": data.Vision, "efficient_train": data.Vision, "mixup": data.Vision, "competence": data.Text,
	}
	for net, domain := range nets {
		job := func(t *testing.T, words string) train.Job {
			return answered(testnet.Job(t, net, configure(t, words, 4), 4, data.Setting{Noise: 0.5}))
		}
		base := testnet.Bits(t, testnet.Fit(t, job(t, "base")))
		for _, words := range defaults()[1:] {
			t.Run(net+"/"+words, func(t *testing.T) {
				spec, _ := Lookup(strings.Fields(words)[0])
				err := spec.Applies(configure(t, words, 4), domain, checknets.Classes)
				if only := onlyFor[spec.Name]; only != "" && domain != only {
					testenv.WantError(t, err, "does not apply: it needs "+string(only)+" data")
					return
				}
				testenv.Must(t, err)
				if slices.Contains(onceByDefault, spec.Name) && net != "mlp" {
					testenv.Full(t)
				}
				alone := job(t, words)
				alone.Device = testenv.Device(t, 1)
				whole := testnet.Fit(t, alone)
				resumed := testnet.FitInterrupted(t, func() train.Job { return job(t, words) }, 5)
				if testnet.Bits(t, whole) == base {
					t.Error("the weights are those of base")
				}
				if testnet.Bits(t, whole) != testnet.Bits(t, resumed) || !slices.Equal(whole.Examples, resumed.Examples) {
					t.Error("a second thread, or resuming, changed the outcome")
				}
				if whole.AsBase || whole.Cost != resumed.Cost {
					t.Errorf("AsBase is %t, and the cost is %v, or %v when resumed", whole.AsBase, whole.Cost, resumed.Cost)
				}
			})
		}
	}
}

func TestMetaMethodsRunOnEveryNet(t *testing.T) {
	for _, spec := range model.Specs() {
		for _, name := range []string{"lre", "mw_net", "dds"} {
			job := testnet.Job(t, spec.Name, configure(t, name, 1), 1, data.Setting{})
			job.Split.Train, job.Split.TrainLabels, job.Split.Valid = job.Split.Train[:6], job.Split.TrainLabels[:6], []int{0}
			if weights := weightsOf(testnet.Fit(t, job)); !(slices.Max(weights) > 0) {
				t.Errorf("%s on %s gives the weights %v", name, spec.Name, weights)
			}
		}
	}
}

// withTexts gives each row an empty text, for competence. The net reads its own inputs.
func withTexts(job train.Job) train.Job {
	dataset := job.Split.Dataset
	dataset.Examples = &text.Set{First: make([]string, len(dataset.Labels))}
	return job
}

func TestEdges(t *testing.T) {
	extremes := [][]float32{{200, 0, 0}, {0, 100, 0}, {0, 0, 200}, {0, 0, 0}}
	for name, job := range map[string]func(t *testing.T, words string) train.Job{
		"one epoch at noise 1, in less than a batch": func(t *testing.T, words string) train.Job {
			job := testnet.Job(t, "lenet", configure(t, words, 1), 1, data.Setting{Noise: 1})
			job.Device = testenv.Device(t, 1)
			job.BatchSize = 50
			return job
		},
		"losses of 0 and 100, and classes with one example and none": func(t *testing.T, words string) train.Job {
			return (&testnet.Table{Rows: extremes}).Job(t, configure(t, words, 5), 5, []int{0, 0, 2, 0})
		},
		"only losses of 0, in one class": func(t *testing.T, words string) train.Job {
			return (&testnet.Table{Rows: slices.Repeat(extremes[:1], 3)}).Job(t, configure(t, words, 5), 5, nil)
		},
	} {
		for _, words := range append(defaults(), variants...) {
			t.Run(name+"/"+words, func(t *testing.T) {
				o := testnet.Fit(t, withTexts(answered(job(t, words))))
				if last := o.History[len(o.History)-1]; o.BestEpoch == 0 || last.Examples == 0 || !last.Loss.Defined() || !(slices.Min(weightsOf(o)) >= 0) {
					t.Errorf("the epochs are %v, and the examples %v", o.History, o.Examples)
				}
			})
		}
	}
}

// Quadratic work would take hours here, and quadratic memory more than there is.
func TestManyExamples(t *testing.T) {
	testenv.Full(t)
	const n = 450_000
	rows, labels := slices.Collect(slices.Chunk(checkvalues.Weights("rows", 3*n), 3)), checkvalues.Integers("labels", n, 3)
	for _, words := range slices.DeleteFunc(defaults(), func(words string) bool { return words == "scores" }) {
		var bytes [2]float64
		for i, n := range []int{n / 10, n} {
			job := (&testnet.Table{Rows: rows[:n]}).Job(t, configure(t, words, 3), 3, labels[:n])
			job.BatchSize = 50
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			seconds := testnet.Fit(t, withTexts(answered(job))).Seconds
			runtime.ReadMemStats(&after)
			bytes[i] = float64(after.TotalAlloc - before.TotalAlloc)
			t.Logf("%s: %d examples in %.2f s", words, n, seconds)
		}
		if bytes[1] > 13*bytes[0] {
			t.Errorf("%s allocates %.1f times as much for ten times the examples", words, bytes[1]/bytes[0])
		}
	}
}
