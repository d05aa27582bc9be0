package gpucheck

import (
	"errors"
	"fmt"

	"github.com/curbench-go/curbench/internal/engine/opcheck"
	"github.com/curbench-go/curbench/tensor"
)

// exact is a distance that products in fp32 stay within, and those in tf32 do not.
const exact = 2e-5

// productDistance compares one operation with the CPU's. Its rules are not held against each other,
// since finite differences need full precision.
func productDistance(dev, cpu *tensor.Device, operation string) float64 {
	farthest := 0.0
	for _, seed := range []uint64{0, 2, 4} {
		trial := opcheck.Trial{Operation: operation, Seed: seed, Large: true}
		got, _ := trial.Check(dev)
		want, _ := trial.Check(cpu)
		farthest = max(farthest, opcheck.Distance(got, want))
	}
	return farthest
}

// precision checks the products, and then the training and evaluation of nets.
func (c checker) precision(dev, cpu *tensor.Device, precision string) (string, error) {
	if err := dev.SetPrecision(precision); err != nil {
		return "", err
	}
	farthest := 0.0
	for _, operation := range []string{"Linear", "Conv", "Conv 5×5 strided"} {
		distance := productDistance(dev, cpu, operation)
		if distance <= exact {
			return "", fmt.Errorf("%s stays in fp32", operation)
		}
		farthest = max(farthest, distance)
	}
	products, err := within(farthest, 1e-2, "products")
	if err != nil {
		return "", err
	}

	farthest = 0
	for _, name := range []string{"lenet", "resnet18", "vit", "lstm", "bert", "gpt2", "gcn"} {
		_, distance, err := c.distances(dev, cpu, name, 1)
		if err != nil {
			return "", err
		}
		farthest = max(farthest, distance)
	}
	losses, err := within(farthest, 5e-2, "seven nets' losses")
	return products + ", " + losses, err
}

// neighbours checks that devices of two precisions leave each other alone, as in a sweep.
func (c checker) neighbours(dev, cpu *tensor.Device) (string, error) {
	if err := dev.SetPrecision("tf32"); err != nil {
		return "", err
	}
	other, err := tensor.Open(c.options.Device, c.options.Threads)
	if err != nil {
		return "", err
	}
	defer other.Close()
	if productDistance(dev, cpu, "Linear") <= exact {
		return "", errors.New("a device that opened turned another's tf32 off")
	}
	return within(productDistance(other, cpu, "Linear"), exact, "fp32 products beside tf32")
}
