package loopserver

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/weights"
	"github.com/curbench-go/curbench/internal/wire"
)

// ServeModel answers "load", which names a run's folder, and then "rows" and "vectors". An answer to those has
// the probabilities as its payload.
func ServeModel(ctx context.Context, in io.Reader, out io.Writer, how data.Options, options curbench.Options) error {
	w, err := greet(in, out)
	if err != nil {
		return err
	}
	var model *curbench.Model
	return serve(w, func(call wire.Message) (_ reply, err error) {
		var fields struct {
			Run     string
			Columns []string
			Rows    [][]string
			Shape   [2]int
		}
		if err := call.Decode(&fields); err != nil {
			return reply{}, err
		}
		switch {
		case model == nil && call.Kind == "load":
			model, err = curbench.Load(ctx, fields.Run, options)
			return reply{}, err
		case model != nil && call.Kind == "rows":
			return probabilities(model.PredictRows(ctx, fields.Columns, fields.Rows, how))
		case model != nil && call.Kind == "vectors":
			vectors, err := call.Rows(fields.Shape)
			if err != nil {
				return reply{}, err
			}
			return probabilities(model.PredictVectors(ctx, vectors...))
		}
		return reply{}, fmt.Errorf("the call %q is out of place", call.Kind)
	})
}

func probabilities(p *curbench.Predictions, err error) (reply, error) {
	if err != nil {
		return reply{}, err
	}
	var shares []float32
	for _, share := range slices.Concat(p.Probabilities...) {
		shares = append(shares, float32(share))
	}
	return reply{object{"labels": p.Labels, "warnings": p.Warnings}, weights.Bytes(shares)}, nil
}
