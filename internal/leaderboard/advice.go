package main

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/curbench-go/curbench/metric"
)

// problem is what a user may have, and the tasks that stand for it.
type problem struct {
	name    string
	tasks   []task
	setting setting
	// mostPasses limits the cost, as a multiple of base's, unless it is 0.
	mostPasses metric.Value
}

var (
	randomErrors = problem{name: "labels that are wrong at random", tasks: allTasks, setting: noise}
	noCleanValid = problem{name: "the same, in the validation set too", tasks: allTasks, setting: noisyValid}
	humanErrors  = problem{name: "labels that people got wrong", tasks: []task{news}, setting: given}
	rareClasses  = problem{name: "rare classes", tasks: allTasks, setting: imbalance}
	tooSlow      = problem{name: "training takes too long", tasks: allTasks, setting: given, mostPasses: 0.8}
)

func (s scores) advice() string {
	return s.bestFor(2, randomErrors, noCleanValid, humanErrors, rareClasses, tooSlow)
}

func (s scores) headline() string { return s.bestFor(1, randomErrors, humanErrors, rareClasses) }

// bestFor names the methods that gain most on the validation sets, so their test gains are not picked
// for luck. They must have run on all the problem's tasks, without privilege.
func (s scores) bestFor(count int, problems ...problem) string {
	g := newGrid(2, "Problem", "Try", "Gain", "95% interval", "Passes", "Time", "Tasks")
	for _, p := range problems {
		tasks := len(s.ran(p.tasks, p.setting.name))
		fit := slices.DeleteFunc(s.board(p.tasks, p.setting.name), func(e *entry) bool {
			tooCostly := p.mostPasses > 0 && e.cost(passes) > p.mostPasses
			return e.isPrivileged() || len(e.rows) < tasks || tooCostly
		})
		slices.SortStableFunc(fit, byValidation)
		name := p.name
		for _, e := range fit[:min(count, len(fit))] {
			g.add(
				name,
				e.name(),
				e.markedGain(),
				interval(e.Low, e.High),
				show("%.1f×", e.cost(passes)),
				show("%.1f×", e.cost(seconds)),
				strconv.Itoa(tasks),
			)
			name = ""
		}
	}
	return g.String()
}

func byValidation(a, b *entry) int { return cmp.Compare(b.mean(validGain), a.mean(validGain)) }
