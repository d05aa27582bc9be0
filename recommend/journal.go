package recommend

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/disk/filelock"
	"github.com/curbench-go/curbench/internal/message/quantity"
	"github.com/curbench-go/curbench/internal/store"
)

// journal is a question's file in OUT/races. With it a later call spends only the rest of the budget,
// and one that has no more gives the same answer. It holds no score: those are read from the runs.
type journal struct {
	folder  store.Folder
	name    string
	contest *contest
	unlock  func()
}

// entries is a journal's content. Candidates go by their String.
type entries struct {
	Format    int                `json:"format"`
	Seconds   float64            `json:"seconds"`
	RaceStart float64            `json:"race_start"`
	Seeds     map[string][]int64 `json:"seeds"`
	Dropped   map[string]dropped `json:"dropped,omitempty"`

	// These are those of a race that has ended.
	Base       string  `json:"base,omitempty"`
	Challenger string  `json:"challenger,omitempty"`
	Budget     float64 `json:"budget,omitempty"`
	Hurried    bool    `json:"hurried,omitempty"`
	Ends       []int   `json:"ends,omitempty"`
}

// dropped is the run that failed, which a later call tries again.
type dropped struct {
	Seed int64  `json:"seed"`
	Why  string `json:"why"`
}

// fits reports whether a contest could have written the entries.
func (e entries) fits(c *contest) bool {
	const longest = 1e9 // seconds
	if e.Seeds == nil || e.RaceStart < 0 || e.Seconds < e.RaceStart || e.Seconds > longest || e.Budget < 0 {
		return false
	}
	for name, seeds := range e.Seeds {
		if c.named(name) == nil || !rises(seeds) {
			return false
		}
	}
	if e.Base == "" && e.Challenger == "" {
		return e.Ends == nil
	}
	for _, name := range []string{e.Base, e.Challenger} {
		if !slices.Contains(e.Seeds[name], c.firstSeed) {
			return false
		}
	}
	isImpossible := func(end int) bool { return end < 1 || end > len(e.Seeds[e.Base]) }
	sidesFit := !hasMethod(c.named(e.Base)) && hasMethod(c.named(e.Challenger))
	return sidesFit && rises(e.Ends) && !slices.ContainsFunc(e.Ends, isImpossible)
}

func rises[T cmp.Ordered](values []T) bool {
	return slices.Equal(values, slices.Compact(slices.Sorted(slices.Values(values))))
}

// openJournal locks the question, and gives the contest what earlier calls found.
func openJournal(field *lineup, c *contest, w *workers) (j *journal, err error) {
	// The first run's name stands for the content of the data, the setting and the first seed.
	question := fmt.Sprintln(filepath.Base(field.outline.Dir), field.candidates)
	j = &journal{
		folder:  store.Folder(filepath.Join(w.options.Out, store.Races)),
		name:    fmt.Sprintf("%.6x.json", sha256.Sum256([]byte(question))),
		contest: c,
	}
	j.unlock, err = filelock.Try(j.folder.Path("." + j.name + ".lock"))
	if errors.Is(err, filelock.ErrHeld) {
		return nil, fmt.Errorf("another process is working on the same question in %s", w.options.Out)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot write in %s: %w", w.options.Out, err)
	}
	if w.options.Rerun || !j.folder.Has(j.name) {
		return j, nil
	}
	var stored entries
	err = j.folder.ReadJSON(j.name, &stored)
	switch {
	case errors.Is(err, store.ErrDamaged) || err == nil && !stored.fits(c):
		w.log(j.folder.Path(j.name) + " is damaged, so the budget starts again; stored runs are still used")
	case err != nil:
		j.unlock()
		return nil, err
	default:
		j.restore(stored, w)
	}
	return j, nil
}

func (j *journal) restore(stored entries, w *workers) {
	c := j.contest
	whole := true
	for _, each := range c.candidates {
		for _, seed := range stored.Seeds[each.String()] {
			run := storedRun(trial{candidate: each, seed: seed}, w)
			if run.err != nil {
				whole = false
				continue
			}
			each.add(run.result, run.heldOut)
		}
	}
	if !whole {
		w.log("some of the earlier runs are gone or damaged, so the budget starts again; the others are still used")
		return
	}
	for _, each := range c.candidates {
		failed, listed := stored.Dropped[each.String()]
		if !listed && stored.Base != "" && !stored.Hurried && len(each.runs) == 0 {
			// Earlier releases kept no list, but a race that had the time left out no others.
			failed, listed = dropped{c.firstSeed, "it failed in an earlier call"}, true
		}
		if listed {
			each.failure, each.failedSeed = errors.New(failed.Why), failed.Seed
		}
	}
	w.earlier = stored.Seconds
	c.raceStart = stored.RaceStart
	c.chosen = &pair{
		base:       c.named(stored.Base),
		challenger: c.named(stored.Challenger),
		budget:     stored.Budget,
		hurried:    stored.Hurried,
		ends:       stored.Ends,
	}
	w.log(fmt.Sprintf("going on from the stored runs, which took %s of the budget", quantity.Roughly(stored.Seconds)))
}

// storedRun looks for the folder anew, since a method's revision is part of its name.
func storedRun(t trial, w *workers) finish {
	config := t.config
	config.Seed = t.seed
	options := w.silent(config.Net)
	dir, err := curbench.Locate(w.ctx, config, options)
	if err != nil {
		return finish{err: err}
	}
	result, err := curbench.ReadResult(dir)
	if err == nil && result.DataStatus == data.Own && result.Classes == nil {
		options.Device = w.pool.Devices[0]
		result, err = curbench.Run(w.ctx, config, options) // it adds the predictions that earlier releases lack
	}
	return finishOf(t, result, err)
}

// named returns nil if no candidate has the name.
func (c *contest) named(name string) *candidate {
	i := slices.IndexFunc(c.candidates, func(each *candidate) bool { return each.String() == name })
	if i < 0 {
		return nil
	}
	return c.candidates[i]
}

func (j *journal) save() error {
	c := j.contest
	content := entries{
		Format:    store.Format,
		Seconds:   c.now(),
		RaceStart: c.raceStart,
		Seeds:     map[string][]int64{},
		Dropped:   map[string]dropped{},
	}
	for _, each := range c.candidates {
		if len(each.runs) > 0 {
			content.Seeds[each.String()] = each.seeds()
		}
		if each.failure != nil {
			content.Dropped[each.String()] = dropped{each.failedSeed, each.failure.Error()}
		}
	}
	if p := c.chosen; p != nil && p.base != nil && p.challenger != nil {
		content.Base = p.base.String()
		content.Challenger = p.challenger.String()
		content.Budget = p.budget
		content.Hurried = p.hurried
		content.Ends = p.ends
	}
	return j.folder.WriteJSON(j.name, content)
}
