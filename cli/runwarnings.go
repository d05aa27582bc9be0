package cli

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/curbench-go/curbench/internal/message/quantity"
	"github.com/curbench-go/curbench/sweep"
)

// runWarnings gathers the warnings of a sweep's runs, so that it prints each once for all seeds.
type runWarnings []*runWarning

type runWarning struct {
	kind, run, text string
	seeds           int
}

// particulars are a warning's figures, and all that follows its first clause.
var particulars = regexp.MustCompile(`\d+|[:;].*`)

func (all *runWarnings) add(o sweep.Outcome) {
	if o.Result == nil {
		return
	}
	anySeed := o.Config
	anySeed.Seed = 0
	for _, text := range o.Result.RunWarnings {
		kind := sweep.Describe(anySeed) + particulars.ReplaceAllString(text, "")
		if i := slices.IndexFunc(*all, func(w *runWarning) bool { return w.kind == kind }); i >= 0 {
			(*all)[i].seeds++
		} else {
			*all = append(*all, &runWarning{kind: kind, run: sweep.Describe(o.Config), text: text, seeds: 1})
		}
	}
}

// showWarnings does so even with --quiet.
func (a *app) showWarnings(all *runWarnings) {
	a.display.close()
	for _, w := range *all {
		run := w.run
		if w.seeds > 1 {
			run += " and " + quantity.Count(w.seeds-1, "more seed")
		}
		warn([]string{fmt.Sprintf("%s: %s", run, w.text)})
	}
}
