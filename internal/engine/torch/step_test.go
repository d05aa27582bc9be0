package torch

import (
	"slices"
	"testing"

	"github.com/curbench-go/curbench/internal/engine/device"
)

// "gpu check" holds the replayed steps to the CPU's results.
func TestOnlyAStepThatRepeatsIsOfferedForReplay(t *testing.T) {
	var repeats int
	s := &shim{kernels: map[string]int64{}, run: func(_ *int64, _, as int64, _ *int64) string {
		if role(as) == repeated {
			repeats++
		}
		return ""
	}}
	for number, name := range append(slices.Clone(replayable), "adam", "dropout") {
		s.kernels[name] = int64(number)
	}
	d := &Device{queue: newQueue(s)}
	weight, losses := d.Alloc(4), d.Alloc(100)

	// steps returns how many of ten are repeats. Each has other values, another offset and another order of frees.
	steps := func(more func(step int, x device.Buffer)) int {
		repeats = 0
		for step := range 10 {
			buffers := []device.Buffer{d.Alloc(4), d.Alloc(4)}
			x := buffers[0]
			d.Write(x, []float32{float32(step), 1, 2, 3})
			for range 2 * batchCommands {
				d.Scale(buffers[1], x, 2, 0)
			}
			more(step, x)
			d.Copy(device.Block{Buffer: losses, Offset: 4 + 4*step}, device.Block{Buffer: x}, 1, 4, false)
			d.Adam([]device.AdamSlot{{Value: weight, Gradient: x, Mean: weight, Square: weight, Step: step}}, device.Adam{Decay: 1})
			d.Free(buffers[step%2])
			d.Free(buffers[1-step%2])
		}
		d.wait()
		return repeats
	}

	// The first step is sent in parts, and the second has nothing to repeat.
	if got := steps(func(int, device.Buffer) {}); got != 8 {
		t.Errorf("%d steps repeat, want 8", got)
	}
	for name, more := range map[string]func(int, device.Buffer){
		"a number that changes":           func(step int, x device.Buffer) { d.Fill(x, float32(step)) },
		"a kernel that is not replayable": func(_ int, x device.Buffer) { d.Dropout(x, x, 0.5, 1) },
	} {
		if got := steps(more); got != 0 {
			t.Errorf("with %s, %d steps repeat", name, got)
		}
	}
}
