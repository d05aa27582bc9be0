// Package model provides the backbones, one file each, with the recipes that train them.
package model

import (
	"context"
	"fmt"
	"slices"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/declare/protocol"
	"github.com/curbench-go/curbench/internal/declare/registry"
	"github.com/curbench-go/curbench/metric"
	"github.com/curbench-go/curbench/nn"
	"github.com/curbench-go/curbench/optim"
	"github.com/curbench-go/curbench/tensor"
)

// Spec is a backbone with a name.
type Spec struct {
	Name    string
	Aliases []string
	Domain  data.Domain
	// Mechanism, and the number of Parameters on the dataset CountedOn, are for listing.
	Mechanism  string
	Parameters int
	CountedOn  string
	// Revision counts from 1, and is raised when a change alters the results, so that stored runs are
	// not taken for new ones. If it is 0 the executable's hash stands in for it.
	Revision int
	// Pretrained names the checkpoint that it starts from or takes its vocabulary from, if any.
	Pretrained string
	// ByModel says that Find made it for a pretrained model's name or folder, and TokenizerOnly that it
	// takes no weights from Pretrained.
	ByModel, TokenizerOnly bool
	// Plan fits the backbone to a dataset of its domain.
	Plan func(ctx context.Context, task Task) (*Plan, error)
}

// Task is what a backbone is fitted to.
type Task struct {
	Dataset *data.Dataset
	Store   data.Store
	// Pretrained, unless empty, is a folder or a name on Hugging Face that replaces the net's own checkpoint.
	Pretrained string
	// Frozen says that the body will not be trained, so its features should be general ones.
	Frozen bool
	// OfRun says that Pretrained is the folder in which a run keeps its plan's Files. They are then read
	// as that run read them.
	OfRun bool

	// byModel says that the user named a pretrained model, and not one of the paper's nets.
	byModel bool
}

// Plan is all that it takes to build a net for one dataset, any number of times.
type Plan struct {
	Inputs data.Inputs
	// Reread, if not nil, gives the Inputs and Warnings of other examples in the same form, without reading any
	// of the net's files again.
	Reread func(ctx context.Context, d *data.Dataset) (data.Inputs, []string, error)
	// Body declares all layers but the head.
	Body   func(s nn.Scope) Body
	Head   Head
	Recipe Recipe
	// Architecture is saved as JSON with the run. It holds what the shapes were taken from.
	Architecture any
	// Warnings say what the net cannot make use of in the data. They go into the result.
	Warnings []string
	// Files, such as a tokeniser, are saved with the run, and are part of its identity. A plan for the
	// same run can be made from their folder, given as Task.Pretrained.
	Files map[string][]byte
	// Weights, if not nil, returns the safetensors file that the body starts from. Load reads that
	// file into the body's tensors.
	Weights func() (path string, err error)
	Load    func(path string, body []nn.Entry) error
	// FitsIntegers says that its nets have ToIntegers.
	FitsIntegers bool
}

// Body turns a batch of its plan's Inputs into the features that the head reads, a row for each example.
type Body interface {
	Features(t *tensor.Tape, batch data.Batch) *tensor.Tensor
}

// Head describes the last linear layer, which has an output for each class.
type Head struct {
	Name   string
	Inputs int
	// Weight and Bias are the initial values. If both are nil they are PyTorch's defaults, and otherwise
	// a nil Bias leaves the bias out.
	Weight, Bias nn.Init
	// Sparse is zero unless the head reads more than the body's features.
	Sparse Sparse
	// Members is zero unless the body is several nets that vote.
	Members Members
}

// Sparse describes many inputs, of which an example has few. Their weights start at 0, and take plain
// gradient steps at Pace times the rate. The plan's batches must be SparseBatches.
type Sparse struct {
	Name   string
	Inputs int
	Pace   float64
}

// SparseBatch has a row of sparse inputs for each example, and a last row that is added to them all.
// It has at least one entry.
type SparseBatch interface {
	SparseInputs() tensor.CSR
}

// Recipe is how a net is trained unless the user says otherwise.
type Recipe struct {
	Optimizer optim.Config
	Rate      float64
	// FinalRate, unless 0, is where a cosine schedule that is stepped by epoch ends.
	FinalRate float64
	Epochs    int
	// Decay replaces that schedule with a cosine that is stepped by batch, and ends at 0.
	Decay bool
	// ByBrier lets a small validation set choose the best epoch by its Brier score.
	ByBrier bool
}

// Decays reports whether the learning rate falls, on either schedule.
func (r Recipe) Decays() bool { return r.Decay || r.FinalRate > 0 }

// ChoosesByBrier reports whether the best epoch is that with the lowest Brier score, and not the best metric.
//
// On a few dozen rows a metric moves in steps, and the first epoch to reach its top is mostly a lucky one. The last
// epoch is steadier, but has learnt the wrong labels. The Brier score asks for the true probabilities, and so serves
// only the metrics that those are best for.
func (r Recipe) ChoosesByBrier(split *data.Split) bool {
	const plenty = 2000 // rows, on which the metric is steady
	served := []metric.Metric{metric.Accuracy, metric.ROCAUC, metric.AveragePrecision}
	return r.ByBrier && len(split.Valid) < plenty && slices.Contains(served, split.Dataset.Metric)
}

func paperRecipe(training protocol.Training, optimizer optim.Config) Recipe {
	return Recipe{Optimizer: optimizer, Rate: training.Rate, Epochs: training.Epochs}
}

var specs = registry.Registry[*Spec]{Kind: "net"}

// Register adds a backbone. It panics if the name is taken.
func Register(spec Spec) { specs.Add(&spec, spec.Name, spec.Aliases...) }

// Lookup returns the backbone of a name, in any letter case.
func Lookup(name string) (*Spec, error) { return specs.Get(name) }

// Specs lists the backbones by domain.
func Specs() []*Spec {
	all := specs.All()
	slices.SortStableFunc(all, func(a, b *Spec) int {
		return slices.Index(data.Domains(), a.Domain) - slices.Index(data.Domains(), b.Domain)
	})
	return all
}

func examplesOf[T data.Examples](task Task) (T, error) {
	examples, ok := task.Dataset.Examples.(T)
	if !ok {
		return examples, fmt.Errorf("the net reads examples of the type %T, not %T", examples, task.Dataset.Examples)
	}
	return examples, nil
}
