package trained

import (
	"context"
	"fmt"
	"slices"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/declare/option"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/internal/setup"
	"github.com/curbench-go/curbench/internal/store"
	"github.com/curbench-go/curbench/model"
)

// Predict classifies examples that are in memory.
func Predict(ctx context.Context, dir string, examples data.Examples, env *setup.Env) (*Predictions, error) {
	p, err := openPredictor(dir)
	if err != nil {
		return nil, err
	}
	return p.predict(ctx, &data.Dataset{Examples: examples}, env)
}

// PredictOptions names the data options that apply to new data, each with the domains that it is for.
var PredictOptions = map[string][]data.Domain{
	"text-column":     {data.Text},
	"image-column":    {data.Vision},
	"no-header":       {data.Text, data.Tabular, data.Vision},
	"encoding":        {data.Text, data.Tabular, data.Vision},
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

// predictor is a finished run without the data that it was trained on.
type predictor struct {
	Run
	card store.Card
	net  *model.Spec
}

func openPredictor(dir string) (p *predictor, err error) {
	p = &predictor{Run: Run{Folder: store.Folder(dir)}}
	if err := p.readRecord(); err != nil {
		return nil, err
	}
	if err := p.Opened.ReadJSON(store.ModelCard, &p.card); err != nil {
		return nil, err
	}
	if p.net, err = model.Find(p.card.Net); err != nil {
		return nil, p.alien(err)
	}
	if p.card.Inputs == nil || len(p.card.Classes) < 2 {
		return nil, fmt.Errorf("%s does not say what the net reads and predicts", p.Folder.Path(store.ModelCard))
	}
	return p, nil
}

// adopt gives new examples the form and the classes of training, and fits the net to them.
func (p *predictor) adopt(ctx context.Context, d *data.Dataset, env *setup.Env) (err error) {
	examples, ok := d.Examples.(data.Portable)
	if !ok || d.Examples.Domain() != p.card.Domain {
		return usage.Errorf("the run's net reads %s data, not examples of the type %T",
			p.card.Domain, d.Examples)
	}
	if d.Examples, err = examples.Conform(p.card.Inputs); err != nil {
		return err
	}
	d.Classes = p.card.Classes
	p.Dataset = d
	return p.planStored(ctx, p.net, env)
}

func (p *predictor) predict(ctx context.Context, d *data.Dataset, env *setup.Env) (_ *Predictions, err error) {
	if err := p.adopt(ctx, d, env); err != nil {
		return nil, err
	}

	calibration, err := ReadCalibration(p.Opened, len(d.Classes))
	if err != nil {
		return nil, err
	}
	out := &Predictions{Classes: d.Classes, Warnings: slices.Concat(d.Warnings, p.Plan.Warnings)}
	rows := data.Span(0, d.Examples.Len())
	err = p.withBestOnce(ctx, env, func(net *model.Net) error {
		logits, err := p.allLogits(ctx, net, rows, env)
		for row := range logits {
			out.IDs = append(out.IDs, d.RowID(row))
			class, probabilities := calibration.Answer(logits[row])
			out.Labels = append(out.Labels, class)
			out.Probabilities = append(out.Probabilities, probabilities)
		}
		return err
	})
	return out, err
}

// withBestOnce is withBest for new data, whose features would only fill the disk.
func (p *predictor) withBestOnce(ctx context.Context, env *setup.Env, use func(net *model.Net) error) error {
	once := *env
	once.Store.CacheDir = ""
	return p.withBest(ctx, &once, use)
}

// allLogits is logits with progress.
func (p *predictor) allLogits(ctx context.Context, net *model.Net, rows []int, env *setup.Env) ([][]float32, error) {
	var all [][]float32
	for part := range slices.Chunk(rows, 10*p.Record.BatchSize) {
		logits, err := p.Logits(ctx, net, part)
		if err != nil {
			return nil, err
		}
		all = append(all, logits...)
		if env.Store.Progress != nil {
			env.Store.Progress("predicting", int64(len(all)), int64(len(rows)))
		}
	}
	return all, nil
}

// PredictFiles classifies the examples in a file or folder.
func PredictFiles(ctx context.Context, dir, path string, how data.Options, env *setup.Env) (*Predictions, error) {
	p, err := openPredictor(dir)
	if err != nil {
		return nil, err
	}
	dataset, err := p.read(ctx, data.Request{Store: env.Store, Path: path, Options: how})
	if err != nil {
		return nil, err
	}
	return p.predict(ctx, dataset, env)
}

// read completes a request for examples to predict on.
func (p *predictor) read(ctx context.Context, request data.Request) (_ *data.Dataset, err error) {
	if request.Options, err = p.checkOptions(request.Options, PredictOptions); err != nil {
		return nil, err
	}
	request.Form = p.card.Inputs
	return data.ReadUnlabelled(ctx, p.card.Domain, request)
}
