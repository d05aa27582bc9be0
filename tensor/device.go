package tensor

import (
	"os"
	"runtime"
	"strconv"
	"strings"

	"github.com/curbench-go/curbench/internal/device"
	"github.com/curbench-go/curbench/internal/device/cpu"
	"github.com/curbench-go/curbench/internal/simd"
	"github.com/curbench-go/curbench/internal/usage"
)

const maxThreads = 1024

// Device holds tensors and computes on them. It serves one goroutine at a time.
type Device struct{ k device.Device }

// Open starts the named device: "cpu", or "auto" or "" for the best there is. With 0 threads it uses
// as many as the process may run at once.
func Open(name string, threads int) (*Device, error) {
	if threads < 0 || threads > maxThreads {
		return nil, usage.Errorf("threads must be from 1 to %d, or 0 for all cores, not %d", maxThreads, threads)
	}
	if threads == 0 {
		threads = Cores()
	}
	switch strings.ToLower(name) {
	case "", "auto", "cpu":
		kernels, err := simd.Choose()
		if err != nil {
			return nil, usage.Errorf("%w", err)
		}
		return &Device{cpu.New(kernels, threads)}, nil
	}
	return nil, usage.Unknown("device", name, []string{"auto", "cpu"})
}

// Devices lists those that a name stands for, and fails where Open would.
func Devices(name string, threads int) ([]string, error) {
	dev, err := Open(name, threads)
	if err != nil {
		return nil, err
	}
	defer dev.Close()
	return []string{dev.Name()}, nil
}

// Cores returns how many threads the process may run at once, under a container's or Slurm's limit.
func Cores() int {
	cores := runtime.GOMAXPROCS(0)
	if allotted, _ := strconv.Atoi(os.Getenv("SLURM_CPUS_ON_NODE")); allotted > 0 {
		return min(cores, allotted)
	}
	return cores
}

// Name returns the name that opens this device.
func (d *Device) Name() string { return d.k.Name() }

// String describes the hardware.
func (d *Device) String() string { return d.k.Name() + " (" + d.k.Describe() + ")" }

// Memory returns the bytes that tensors take now, and the most that they took since ResetPeak.
func (d *Device) Memory() (live, peak int64) { return d.k.Usage() }

// ResetPeak starts a new measurement of the peak memory.
func (d *Device) ResetPeak() { d.k.ResetPeak() }

// Close releases the device. Its tensors may not be used afterwards.
func (d *Device) Close() { d.k.Close() }

// Zeros returns a tensor that lives until its Free. No gradient is taken for it.
func (d *Device) Zeros(shape ...int) *Tensor {
	x := newTensor(d.k, shape)
	d.k.Fill(x.buffer, 0)
	return x
}

// Parameter is Zeros for a tensor that is learned.
func (d *Device) Parameter(shape ...int) *Tensor {
	x := d.Zeros(shape...)
	x.learns, x.leaf = true, true
	return x
}
