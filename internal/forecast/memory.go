package forecast

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/data/tabular"
	"github.com/curbench-go/curbench/internal/declare/protocol"
	"github.com/curbench-go/curbench/internal/engine/device"
	"github.com/curbench-go/curbench/internal/engine/headroom"
	"github.com/curbench-go/curbench/internal/message/quantity"
	"github.com/curbench-go/curbench/tensor"
	"github.com/curbench-go/curbench/train"
)

// ForeseeShortage refuses a large batch that is far from fitting, rather than fill the memory first.
// Graphs differ too much in size to be judged by a few.
func (t *Trial) ForeseeShortage(ctx context.Context, dev *tensor.Device) error {
	batch := min(t.Config.BatchSize, len(t.Split.Train))
	if batch < 10*protocol.BatchSize || dev.Name() != "cpu" || t.Net.Domain == data.Graph || t.isSmall(batch) {
		return nil
	}
	fixed, each, err := t.memoryOfBase(ctx, batch)
	needed, left := int64(fixed+each*float64(batch)), headroom.Left()
	if err == nil && needed*2/3 > left {
		return &headroom.Shortage{Wanted: needed, Left: left}
	}
	return nil
}

// isSmall reports whether a net on rows of numbers is so far from any limit that a trial would be wasted.
func (t *Trial) isSmall(batch int) bool {
	const hidden, bytesEach, little = 1024, 32, 256 << 20
	inputs := t.Plan.Head.Inputs
	if rows, ok := t.Dataset.Examples.(*tabular.Set); ok {
		_, inputs = rows.Inputs()
	} else if t.Head == nil {
		return false
	}
	return batch*(inputs+hidden+len(t.Dataset.Classes))*bytesEach < little
}

// ExplainShortage says how much memory a run that ran out of it needs, and what to lower. Other errors
// stay as they are.
func (t *Trial) ExplainShortage(ctx context.Context, cause error) error {
	shortage, ok := errors.AsType[*headroom.Shortage](cause)
	if !ok {
		return cause
	}
	least := float64(shortage.Held + shortage.Wanted)
	room := float64(shortage.Held + shortage.Left)
	batch := min(t.Config.BatchSize, len(t.Split.Train))
	needed := "at least " + quantity.Bytes(least)
	advice := []string{"lower --batch-size"}

	fixed, each, err := t.memoryOfBase(ctx, batch)
	switch whole := fixed + each*float64(batch); {
	case err != nil || fixed+each > room:
		advice = append(advice, "choose a smaller --net")
	case whole > room:
		needed = "about " + quantity.Bytes(max(whole, least))
		// Methods take up to two and a half times what base does, and batches differ.
		fits := max(int((room-fixed)/each/2.5), 1)
		advice = []string{fmt.Sprintf("lower --batch-size from %d to about %d", t.Config.BatchSize, fits)}
	case t.Method.Name != "base":
		advice = append(advice, "choose a method that keeps less than "+t.Method.Name)
	}
	if t.Net.Domain == data.Text {
		advice = append(advice, "lower --max-tokens")
	}
	if t.Env.Jobs > 1 {
		advice = append(advice, "lower --jobs")
	}
	return fmt.Errorf("out of memory: the run needs %s, and there is room for %s; %s",
		needed, quantity.Bytes(room), strings.Join(advice, ", or "))
}

// memoryLine is the bytes that base takes for the net, and for each example of a batch.
type memoryLine struct{ fixed, each float64 }

// memoryOfBase draws the line through two small batches, once.
func (t *Trial) memoryOfBase(ctx context.Context, batch int) (fixed, each float64, err error) {
	const small, large = 4, 16
	if batch <= large {
		return 0, 0, errors.New("the batch is small already")
	}
	if line := t.memory; line != nil {
		return line.fixed, line.each, nil
	}
	low, err := t.peakOfBase(ctx, small)
	if err != nil {
		return 0, 0, err
	}
	high, err := t.peakOfBase(ctx, large)
	if err != nil {
		return 0, 0, err
	}
	each = max(high-low, 1) / (large - small)
	t.memory = &memoryLine{fixed: low - small*each, each: each}
	return t.memory.fixed, each, nil
}

// peakOfBase trains two steps on a device of its own.
func (t *Trial) peakOfBase(ctx context.Context, batch int) (bytes float64, err error) {
	defer device.Recover(&err)
	dev, err := t.Env.OpenDevice("")
	if err != nil {
		return 0, err
	}
	defer dev.Close()
	split := data.Split{
		Dataset:     t.Dataset,
		Train:       slices.Clone(t.Split.Train[:batch]),
		TrainLabels: t.Split.TrainLabels[:batch],
		Valid:       t.Split.Train[:1], // a refit has no other
	}
	recipe := t.Recipe
	recipe.Epochs = 2
	job := train.Job{Device: dev, Split: &split, Plan: t.Plan, Recipe: recipe, BatchSize: batch}
	outcome, err := train.Fit(ctx, job)
	if err != nil {
		return 0, err
	}
	return float64(outcome.PeakMemory), nil
}
