// Package testnet gives tests small nets and trainings.
package testnet

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/disk/atomicfile"
	"github.com/curbench-go/curbench/internal/engine/checknets"
	"github.com/curbench-go/curbench/internal/engine/checkvalues"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
	"github.com/curbench-go/curbench/internal/weights"
	"github.com/curbench-go/curbench/model"
	"github.com/curbench-go/curbench/nn"
)

// Plan returns the dataset and plan of one of package sample's cases.
func Plan(t testing.TB, name string) (*data.Dataset, *model.Plan) {
	t.Helper()
	d, plan, err := checknets.Plan(t.Context(), name, t.TempDir())
	testenv.Must(t, err)
	return d, plan
}

// Checkpoint writes a tiny pretrained model for a text net, with the formula's weights, and returns its folder.
func Checkpoint(t testing.TB, net string) string {
	t.Helper()
	dir := t.TempDir()
	_, plan, err := checknets.Plan(t.Context(), net, dir)
	testenv.Must(t, err)
	if _, err := os.Stat(filepath.Join(dir, net)); err == nil {
		dir = filepath.Join(dir, net)
	}
	if plan.Weights == nil {
		return dir
	}
	scope, file := nn.NewScope(testenv.Device(t, 1), 0), weights.File{Arrays: map[string]weights.Array{}}
	plan.Body(scope)
	for _, e := range scope.Entries() {
		file.Arrays[e.Name] = weights.Array{
			Shape:  e.Tensor.Shape(),
			Values: checkvalues.Weights(e.Name, e.Tensor.Shape()...),
		}
	}
	testenv.Must(t, atomicfile.Write(filepath.Join(dir, "model.safetensors"), file.Write))
	return dir
}
