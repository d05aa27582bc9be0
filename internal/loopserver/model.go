package loopserver

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/weights"
)

// ServeModel answers "load", which names a run's folder, and then "rows" and "vectors". An answer to those has
// the probabilities as its payload.
func ServeModel(ctx context.Context, in io.Reader, out io.Writer, how data.Options, options curbench.Options) error {
	w, err := greet(in, out)
	if err != nil {
		return err
	}
	var model *curbench.Model
	return w.serve(func(call message) (_ reply, err error) {
		var fields struct {
			Run     string
			Columns []string
			Rows    [][]string
			Shape   [2]int
		}
		if err := call.decode(&fields); err != nil {
			return reply{}, err
		}
		switch {
		case model == nil && call.kind == "load":
			model, err = curbench.Load(ctx, fields.Run, options)
			return reply{}, err
		case model != nil && call.kind == "rows":
			return probabilities(model.PredictRows(ctx, fields.Columns, fields.Rows, how))
		case model != nil && call.kind == "vectors":
			vectors, err := call.rows(fields.Shape)
			if err != nil {
				return reply{}, err
			}
			return probabilities(model.PredictVectors(ctx, vectors...))
		}
		return reply{}, fmt.Errorf("the call %q is out of place", call.kind)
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
