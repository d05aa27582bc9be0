package tensor_test

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/curbench-go/curbench/internal/engine/opcheck"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
	"github.com/curbench-go/curbench/tensor"
)

func normal(stream *rand.Rand, n int) []float32 {
	x := make([]float32, n)
	for i := range x {
		x[i] = float32(stream.NormFloat64())
	}
	return x
}

func dot(x, y []float32) (sum float64) {
	for i := range x {
		sum += float64(x[i]) * float64(y[i])
	}
	return sum
}

func TestRules(t *testing.T) {
	t.Setenv("CURBENCH_SIMD", "go")
	plain := testenv.Device(t, 2)
	small, large := uint64(8), uint64(2)
	if testing.Short() {
		small, large = 4, 1
	}
	testenv.EachSet(t, func(t *testing.T) {
		one, three := testenv.Device(t, 1), testenv.Device(t, 3)
		for _, name := range opcheck.Operations() {
			for seed := range small + large {
				trial := opcheck.Trial{Operation: name, Seed: seed, Large: seed >= small}
				results, err := trial.Check(one)
				if err != nil {
					t.Error(err)
				}
				if other, _ := trial.Check(three); !slices.Equal(results, other) {
					t.Errorf("%+v: three threads give other bits than one", trial)
				}
				if !trial.Large || !testing.Short() {
					if other, _ := trial.Check(plain); !(opcheck.Distance(results, other) < 1e-4) {
						t.Errorf("%+v: %.2g away from the plain kernels", trial, opcheck.Distance(results, other))
					}
				}
			}
		}
	})
}

func TestEveryOperationIsChecked(t *testing.T) {
	// EvaluateBlocks refuses a tape that records. The root package compares it with the nets' definitions.
	constants := []string{"Constant", "Variable", "OneHot", "Crop", "Tangent", "Detach", "EvaluateBlocks"}
	for method := range reflect.TypeFor[*tensor.Tape]().Methods() {
		makesTensor := method.Type.NumOut() == 1 && method.Type.Out(0) == reflect.TypeFor[*tensor.Tensor]()
		if makesTensor && !slices.Contains(append(opcheck.Operations(), constants...), method.Name) {
			t.Errorf("%s is not in the table of operations (%s are exempt)", method.Name, strings.Join(constants, ", "))
		}
	}
}
