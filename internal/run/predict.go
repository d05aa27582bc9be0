package run

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/codec/table"
	"github.com/curbench-go/curbench/internal/declare/option"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/internal/store"
	"github.com/curbench-go/curbench/metric"
	"github.com/curbench-go/curbench/model"
)

// Predictions is curbench.Predictions.
type Predictions struct {
	Classes       []string
	IDs           []string
	Labels        []int
	Probabilities [][]float64
	Warnings      []string
}

// Predict classifies examples that are in memory.
func Predict(ctx context.Context, dir string, examples data.Examples, options *Options) (*Predictions, error) {
	p, err := openPredictor(dir)
	if err != nil {
		return nil, err
	}
	return p.predict(ctx, &data.Dataset{Examples: examples}, options)
}

// PredictPath classifies the examples in a file or folder.
func PredictPath(ctx context.Context, dir, path string, how data.Options, options *Options) (*Predictions, error) {
	p, err := openPredictor(dir)
	if err != nil {
		return nil, err
	}
	return p.predictPath(ctx, path, how, options)
}

// PredictTable is PredictPath that also returns where in the table the examples are.
func PredictTable(
	ctx context.Context,
	dir, path string,
	how data.Options,
	options *Options,
) (*Predictions, *table.Origin, error) {
	p, err := openPredictor(dir)
	if err != nil {
		return nil, nil, err
	}
	if p.card.Domain != data.Text && p.card.Domain != data.Tabular {
		return nil, nil, usage.Errorf("--with-input writes a table back, and the run's net reads %s data",
			p.card.Domain)
	}
	origin := &table.Origin{}
	predictions, err := p.predictPath(table.WithOrigin(ctx, origin), path, how, options)
	if err == nil && origin.Rows == nil {
		err = usage.Errorf("--with-input writes a table back, and %s is in another format", path)
	}
	return predictions, origin, err
}

// PredictOptions names the data options that apply to new data, each with the domains that it is for.
var PredictOptions = map[string][]data.Domain{
	"text-column":     {data.Text},
	"no-header":       {data.Text, data.Tabular},
	"encoding":        {data.Text, data.Tabular},
	"skip-unreadable": {data.Vision},
}

// checkOptions refuses all but those that are allowed for the run's domain.
func (p *predictor) checkOptions(how data.Options, allowed map[string][]data.Domain) (data.Options, error) {
	for _, field := range option.Fields(&how) {
		domains, applies := allowed[field.Name]
		switch {
		case !field.IsSet():
		case !applies:
			return how, usage.Errorf("the option %s is for training, not for predicting", field.Name)
		case !slices.Contains(domains, p.card.Domain):
			return how, usage.Errorf("--%s is for %s data, and the run's net reads %s data",
				field.Name, domains[0], p.card.Domain)
		}
	}
	return how.Check()
}

func (p *predictor) predictPath(
	ctx context.Context,
	path string,
	how data.Options,
	options *Options,
) (*Predictions, error) {
	how, err := p.checkOptions(how, PredictOptions)
	if err != nil {
		return nil, err
	}
	request := data.Request{Store: options.Store, Path: path, Options: how, Form: p.card.Inputs}
	dataset, err := data.ReadUnlabelled(ctx, p.card.Domain, request)
	if err != nil {
		return nil, err
	}
	return p.predict(ctx, dataset, options)
}

// predictor is a finished run without the data that it was trained on.
type predictor struct {
	storedRun
	card store.Card
	net  *model.Spec
}

func openPredictor(dir string) (p *predictor, err error) {
	p = &predictor{storedRun: storedRun{folder: store.Folder(dir)}}
	if err := p.readRecord(); err != nil {
		return nil, err
	}
	if err := p.opened.ReadJSON(store.ModelCard, &p.card); err != nil {
		return nil, err
	}
	if p.net, err = model.Find(p.card.Net); err != nil {
		return nil, p.alien(err)
	}
	if p.card.Inputs == nil || len(p.card.Classes) < 2 {
		return nil, fmt.Errorf("%s does not say what the net reads and predicts", p.folder.Path(store.ModelCard))
	}
	return p, nil
}

// adopt gives new examples the form and the classes of training, and fits the net to them.
func (p *predictor) adopt(ctx context.Context, d *data.Dataset, options *Options) (err error) {
	examples, ok := d.Examples.(data.Portable)
	if !ok || d.Examples.Domain() != p.card.Domain {
		return usage.Errorf("the run's net reads %s data, not examples of the type %T",
			p.card.Domain, d.Examples)
	}
	if d.Examples, err = examples.Conform(p.card.Inputs); err != nil {
		return err
	}
	d.Classes = p.card.Classes
	p.dataset = d
	return p.planStored(ctx, p.net, options)
}

func (p *predictor) predict(ctx context.Context, d *data.Dataset, options *Options) (_ *Predictions, err error) {
	if err := p.adopt(ctx, d, options); err != nil {
		return nil, err
	}

	out := &Predictions{Classes: d.Classes, Warnings: slices.Concat(d.Warnings, p.plan.Warnings)}
	rows := data.Span(0, d.Examples.Len())
	err = p.withBestOnce(ctx, options, func(net *model.Net) error {
		logits, err := p.allLogits(ctx, net, rows, options)
		for row := range logits {
			out.IDs = append(out.IDs, d.RowID(row))
			out.Labels = append(out.Labels, metric.Predict(logits[row]))
			out.Probabilities = append(out.Probabilities, softmax(logits[row]))
		}
		return err
	})
	return out, err
}

// withBestOnce is withBest for new data, whose features would only fill the disk.
func (p *predictor) withBestOnce(ctx context.Context, options *Options, use func(net *model.Net) error) error {
	once := *options
	once.FeatureDir = ""
	return p.withBest(ctx, &once, use)
}

// allLogits is logits with progress.
func (p *predictor) allLogits(ctx context.Context, net *model.Net, rows []int, options *Options) ([][]float32, error) {
	var all [][]float32
	for part := range slices.Chunk(rows, 10*p.record.BatchSize) {
		logits, err := p.logits(ctx, net, part)
		if err != nil {
			return nil, err
		}
		all = append(all, logits...)
		if options.Store.Progress != nil {
			options.Store.Progress("predicting", int64(len(all)), int64(len(rows)))
		}
	}
	return all, nil
}

func softmax(logits []float32) []float64 {
	top := slices.Max(logits)
	shares := make([]float64, len(logits))
	for i, logit := range logits {
		shares[i] = math.Exp(float64(logit) - float64(top))
	}
	floats.Scale(1/floats.Sum(shares), shares)
	return shares
}
