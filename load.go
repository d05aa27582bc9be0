package curbench

import (
	"context"

	"github.com/curbench-go/curbench/internal/run/trained"
	"github.com/curbench-go/curbench/internal/setup"
)

// Model is a finished run's net, which stays loaded until it is closed, and is safe for concurrent use.
// "go doc ./internal/run/trained Model" lists what it predicts on.
type Model = trained.Model

// Load reads a finished run's net, with its tokeniser or pretrained body, for many predictions.
func Load(ctx context.Context, dir string, options Options) (*Model, error) {
	return trained.Load(ctx, dir, setup.NewEnv(options))
}
