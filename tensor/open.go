package tensor

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/curbench-go/curbench/internal/engine/cpu"
	"github.com/curbench-go/curbench/internal/engine/device"
	"github.com/curbench-go/curbench/internal/engine/simd"
	"github.com/curbench-go/curbench/internal/engine/torch"
	"github.com/curbench-go/curbench/internal/message/usage"
)

const maxThreads = 1024

// Open starts the named device: "cpu", "cuda", "cuda:N", "torch-cpu", or "auto" or "" for a GPU that works
// and else the CPU. With 0 threads it uses as many as the process may run at once.
func Open(name string, threads int) (*Device, error) {
	if threads < 0 || threads > maxThreads {
		return nil, usage.Errorf("threads must be from 1 to %d, or 0 for all cores, not %d", maxThreads, threads)
	}
	threads, name = cmp.Or(threads, Cores()), strings.ToLower(cmp.Or(name, "auto"))
	gpu, known := map[string]int{"cuda": 0, "torch-cpu": -1}[name]
	if number, ok := strings.CutPrefix(name, "cuda:"); ok {
		parsed, err := strconv.ParseUint(number, 10, 7)
		gpu, known = int(parsed), err == nil
	}
	switch {
	case known:
		k, err := torch.Open(gpu, threads)
		if err != nil {
			return nil, err
		}
		return &Device{k: k}, nil
	case name == "auto":
		return openBest(threads)
	case name == "cpu":
		kernels, err := simd.Choose()
		if err != nil {
			return nil, usage.Errorf("%w", err)
		}
		return &Device{k: cpu.New(kernels, threads)}, nil
	}
	return nil, usage.Unknown("device", name, []string{"auto", "cpu", "cuda", "cuda:N", "torch-cpu"})
}

// openBest loads PyTorch, which takes a second, only if it can use a GPU.
func openBest(threads int) (dev *Device, err error) {
	build, why := torch.Current()
	if why == nil && build.CUDA != "" {
		dev, why = Open("cuda", threads)
		if why == nil {
			return dev, nil
		}
	}
	if _, noDriver := os.Stat("/dev/nvidiactl"); noDriver != nil && errors.Is(why, torch.ErrNoShim) {
		why = nil
	}
	if dev, err = Open("cpu", threads); err == nil && why != nil {
		dev.notice = "using the CPU: " + why.Error()
	}
	return dev, err
}

// Notice says why "auto" did not take a GPU that the user may expect it to. It is otherwise empty.
func (d *Device) Notice() string { return d.notice }

// Devices lists those that a name stands for, which for "cuda" and "auto" is every GPU. It fails where Open would.
func Devices(name string, threads int) (names []string, err error) {
	dev, err := Open(name, threads)
	if err != nil {
		return nil, err
	}
	defer dev.Close()
	if dev.Name() != "cuda:0" || strings.Contains(name, ":") {
		return []string{dev.Name()}, nil
	}
	gpus, err := torch.GPUs()
	for gpu := range gpus {
		names = append(names, fmt.Sprint("cuda:", gpu))
	}
	return names, err
}

// Precisions lists what SetPrecision takes. A device starts with the first.
func Precisions() []string { return []string{"fp32", "tf32", "bf16", "int8"} }

// SetPrecision sets that of the inputs of matrix products and convolutions. Tensors stay float32.
// "int8" is for EvaluateBlocks alone, and leaves all else in fp32.
func (d *Device) SetPrecision(precision string) error {
	number := slices.Index(Precisions(), precision)
	if number < 0 {
		return usage.Unknown("precision", precision, Precisions())
	}
	switch {
	case precision == "int8" && d.HasIntegers():
		return d.SetPrecision("fp32")
	case precision == "int8":
		return usage.Errorf("int8 needs a processor with AVX2, and the device is %s; use fp32", d)
	case d.k.SetPrecision(device.Precision(number)):
		return nil
	case precision == "bf16":
		return usage.Errorf("bf16 needs a GPU or a processor with AVX512-BF16, "+
			"and the device is %s; use fp32", d)
	}
	return usage.Errorf("%s needs a GPU, and the device is %s", precision, d.Name())
}

// Cores returns how many threads the process may run at once, under a container's or Slurm's limit.
func Cores() int {
	cores := runtime.GOMAXPROCS(0)
	if allotted, _ := strconv.Atoi(os.Getenv("SLURM_CPUS_ON_NODE")); allotted > 0 {
		return min(cores, allotted)
	}
	return cores
}
