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

// Predict is Model.Predict for one call.
func Predict(ctx context.Context, dir string, examples data.Examples, env *setup.Env) (*Predictions, error) {
	p, err := openPredictor(dir)
	if err != nil {
		return nil, err
	}
	return p.predictOnce(ctx, &data.Dataset{Examples: examples}, env)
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

func (p *predictor) predictOnce(ctx context.Context, d *data.Dataset, env *setup.Env) (*Predictions, error) {
	m, err := p.load(ctx, env)
	if err != nil {
		return nil, err
	}
	defer m.Close()
	return m.predict(ctx, d)
}

func (m *Model) predict(ctx context.Context, d *data.Dataset) (*Predictions, error) {
	var logits [][]float32
	err := m.use(ctx, d, func(net *model.Net) (err error) {
		logits, err = m.run.allLogits(ctx, net, data.Span(0, d.Examples.Len()), m.env)
		return err
	})
	if err != nil {
		return nil, err
	}
	out := &Predictions{Classes: d.Classes, Warnings: d.Warnings}
	for row := range logits {
		out.IDs = append(out.IDs, d.RowID(row))
		class, probabilities := m.calibration.Answer(logits[row])
		out.Labels = append(out.Labels, class)
		out.Probabilities = append(out.Probabilities, probabilities)
	}
	return out, nil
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

// PredictFiles is Model.PredictFiles for one call.
func PredictFiles(ctx context.Context, dir, path string, how data.Options, env *setup.Env) (*Predictions, error) {
	p, err := openPredictor(dir)
	if err != nil {
		return nil, err
	}
	dataset, err := p.read(ctx, data.Request{Store: env.Store, Path: path, Options: how})
	if err != nil {
		return nil, err
	}
	return p.predictOnce(ctx, dataset, env)
}

// PredictFiles classifies the examples in a file or folder.
func (m *Model) PredictFiles(ctx context.Context, path string, how data.Options) (*Predictions, error) {
	d, err := m.run.read(ctx, data.Request{Store: m.env.Store, Path: path, Options: how})
	if err != nil {
		return nil, err
	}
	return m.predict(ctx, d)
}

// read completes a request for examples to predict on.
func (p *predictor) read(ctx context.Context, request data.Request) (_ *data.Dataset, err error) {
	if request.Options, err = p.checkOptions(request.Options, PredictOptions); err != nil {
		return nil, err
	}
	request.Form = p.card.Inputs
	return data.Read(ctx, p.card.Domain, request)
}
