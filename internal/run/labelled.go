package run

import (
	"context"
	"fmt"

	"github.com/curbench-go/curbench/internal/run/task"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/describe"
	"github.com/curbench-go/curbench/internal/setup"
)

// Labelled is a config's data as a run would read and split it, for those who judge it and train no net.
type Labelled struct {
	Name  data.Name
	Net   string
	Split *data.Split

	chosen setup.Choice
	env    *setup.Env
}

// ReadLabelled takes the default net if the config has none, since the net decides how files are read.
func ReadLabelled(ctx context.Context, config setup.Config, env *setup.Env) (*Labelled, error) {
	chosen, err := setup.ResolveWithNet(ctx, config, env)
	if err != nil {
		return nil, err
	}
	loaded, err := task.LoadData(ctx, chosen.Data.Source, chosen.Config.DataOptions, env)
	if err != nil {
		return nil, err
	}
	env.Logf("%s: %s", chosen.Data.Source, loaded.Dataset.Summary())
	split, err := loaded.Divide(ctx, chosen.Data.Setting, config.Seed, env)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", chosen.Data, err)
	}
	return &Labelled{Name: chosen.Data, Net: chosen.Net.Name, Split: split, chosen: chosen, env: env}, nil
}

// IsPretrained reports whether the net has weights that can be frozen.
func (l *Labelled) IsPretrained() bool { return l.chosen.IsPretrained() }

// Features returns those of the pretrained net, which frozen runs share.
func (l *Labelled) Features(ctx context.Context) (describe.Features, error) {
	config := l.chosen.Config
	dev, err := l.env.OpenDevice(config.Precision)
	if err != nil {
		return describe.Features{}, err
	}
	defer dev.Close()
	body, _, err := task.OpenBody(ctx, l.chosen.Net, config.Pretrained, l.Split.Dataset, l.env)
	if err != nil {
		return describe.Features{}, err
	}
	vectors, err := body.Features(ctx, task.FeatureWork(l.env, dev, config.Precision))
	if err != nil {
		return describe.Features{}, err
	}
	features := describe.Vectors(pretrainedFeatures, vectors)
	features.Warnings = body.Plan.Warnings
	return features, nil
}
