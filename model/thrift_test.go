package model_test

import (
	"math"
	"testing"

	"github.com/curbench-go/curbench/internal/engine/checknets"
	"github.com/curbench-go/curbench/internal/engine/thrift"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
	"github.com/curbench-go/curbench/internal/testkit/testnet"
)

// A GPU takes the plain way, which no other test on the CPU does.
func TestThriftyNetsFollowThePlainOnes(t *testing.T) {
	defer func(pays func(any) bool) { thrift.Pays = pays }(thrift.Pays)
	for _, name := range []string{"vit", "lstm"} {
		losses := func(pays bool) []float64 {
			thrift.Pays = func(any) bool { return pays }
			d, plan := testnet.Plan(t, name)
			losses, err := checknets.Losses(testenv.Device(t, 2), d, plan)
			testenv.Must(t, err)
			return losses
		}
		thrifty := losses(true)
		for step, plain := range losses(false) {
			if !(math.Abs(thrifty[step]-plain) <= 1e-4) {
				t.Errorf("%s, step %d: the loss is %.7f, and plainly %.7f", name, step+1, thrifty[step], plain)
			}
		}
	}
}
