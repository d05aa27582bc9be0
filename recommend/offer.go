package recommend

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/internal/store"
)

// toUse returns the candidate to recommend, or nil if no run has finished.
func (final *comparison) toUse(margin float64) *candidate {
	const clearlyFaster = 0.9 // times of one candidate stray by about as much
	base, challenger := final.base, final.challenger
	verdict, gain := final.verdict(), float64(final.Gain)
	switch {
	case base == nil || challenger == nil:
		return cmp.Or(base, challenger)
	case verdict == Better && float64(final.High) < margin && base.seconds() < clearlyFaster*challenger.seconds():
		return base // the gain is sure, and too small to pay for
	case verdict == Better || verdict == Undecided && gain >= margin:
		return challenger
	case verdict == Worse || final.Seeds == 0 || gain <= -margin:
		return base
	case challenger.seconds() < clearlyFaster*base.seconds():
		return challenger
	}
	return base
}

// offer names the candidate's run with the best validation score, of those that can predict. A sweep
// may have dropped the weights of a stored one.
func (a *Answer) offer(c *contest, w *workers, use *candidate, field *lineup) {
	seeds := use.seeds()
	slices.SortStableFunc(seeds, func(x, y int64) int { return cmp.Compare(use.runs[y].Valid, use.runs[x].Valid) })
	usable := slices.IndexFunc(seeds, func(seed int64) bool {
		run := use.runs[seed]
		err := checkUsable(run)
		if errors.Is(err, store.ErrDamaged) {
			a.Warnings = append(a.Warnings, err.Error())
		}
		return err == nil
	})
	config := use.config
	config.Seed = seeds[max(usable, 0)]
	best := use.runs[config.Seed]
	a.Net = config.Net
	a.Method = config.Method
	a.Params = best.Params
	a.Command = commandFor(config, w.options)
	a.Warnings = append(a.Warnings, best.Warnings...)
	if usable < 0 {
		a.Warnings = append(a.Warnings, "no run of it has sound weights; this trains one: "+a.Command+" --rerun")
		return
	}
	a.Run = best.Dir
	if best.ScoreRange != nil {
		a.RunScore, a.RunScoreRange = &best.Score, best.ScoreRange
		a.LargestClass, a.Classes = best.LargestClass, best.Classes
	}
	if c.refits {
		a.offerRefit(c, w, use, config)
	}
	if field.outline.Own {
		a.Next = usingSteps(a.Run, config, field.outline.Domain, w.options)
	}
	if step, wanted := reviewStep(c, config, w.options); wanted && field.isReal() {
		a.Next = append(a.Next, step)
	}
}

// offerRefit puts that of a config's run in its place, if it can be had.
func (a *Answer) offerRefit(c *contest, w *workers, use *candidate, config curbench.Config) {
	config.Refit = true
	command := commandFor(config, w.options)
	result, err := refit(c, w, use, config.Seed)
	if err != nil {
		a.Warnings = append(a.Warnings, fmt.Sprintf("the run is not refitted on all examples (%v); this does that: %s", err, command))
		return
	}
	a.RefitOf, a.Run, a.Command = a.Run, result.Dir, command
}

func checkUsable(run *curbench.Result) error {
	folder, err := store.Folder(run.Dir).Open()
	if err != nil {
		return err
	}
	return cmp.Or(folder.CheckBest(), folder.CheckFiles(run))
}
