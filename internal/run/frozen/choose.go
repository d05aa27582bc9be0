package frozen

import (
	"context"
	"math"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/declare/protocol"
	"github.com/curbench-go/curbench/model"
	"github.com/curbench-go/curbench/tensor"
	"github.com/curbench-go/curbench/train"
)

// ChooseWords settles whether a head that has been given its features reads words. They help most tasks, but
// learn a class of few examples by heart. So it tries plain training with and without them, and drops them if
// they score clearly lower on the validation set. Neither the run's method nor its recipe has a say.
func (h *Head) ChooseWords(ctx context.Context, work Work, split *data.Split, batchSize int) error {
	if h.words == nil {
		return nil
	}
	if !h.words.settled && h.readsWords() {
		with, err := try(ctx, work.Device, split, h.Plan)
		if err != nil {
			return err
		}
		alone := h.withoutWords()
		without, err := try(ctx, work.Device, split, alone.Plan)
		if err != nil {
			return err
		}
		// This is the standard error of the difference between two nets that disagree on a tenth.
		if margin := math.Sqrt(0.1 / float64(len(split.Valid))); without > with+margin {
			work.Log("the head reads no words: in a short trial it scored %.4f with them, and %.4f without", with, without)
			h.takeTerms(nil, nil)
		}
	}
	h.words.settled = true
	h.paceWords(batchSize)
	if h.readsWords() {
		work.Log("the head also reads %d words, pairs and pieces of words; --no-words leaves them out", len(h.words.terms))
	}
	return nil
}

// SettleWords takes the choice of another run, in the place of ChooseWords' trial.
func (h *Head) SettleWords(reads bool) {
	if !reads {
		h.takeTerms(nil, nil)
	}
	h.words.settled = true
}

func (h *Head) withoutWords() *Head {
	alone, plan := *h, *h.Plan
	alone.words, alone.Plan = nil, &plan
	plan.Inputs, plan.Body = &alone, alone.declare
	plan.Head.Sparse = model.Sparse{}
	return &alone
}

// try returns the best validation score of a head. With many examples it takes fewer epochs, and longer steps.
func try(ctx context.Context, dev *tensor.Device, split *data.Split, plan *model.Plan) (float64, error) {
	const examples, mostHaste = 40_000, 4
	recipe := plan.Recipe
	recipe.Epochs = min(max(examples/len(split.Train), 1), recipe.Epochs)
	recipe.Rate *= min(float64(plan.Recipe.Epochs)/float64(recipe.Epochs), mostHaste)
	job := train.Job{Device: dev, Split: split, Plan: plan, Recipe: recipe, BatchSize: protocol.BatchSize}
	outcome, err := train.Fit(ctx, job)
	if err != nil {
		return 0, err
	}
	outcome.Net.Free()
	return float64(outcome.History[outcome.BestEpoch-1].Valid), nil
}
