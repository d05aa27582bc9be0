package recommend

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/curbench-go/curbench"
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

	// These are those of a race that has ended.
	Base       string  `json:"base,omitempty"`
	Challenger string  `json:"challenger,omitempty"`
	Budget     float64 `json:"budget,omitempty"`
	Hurried    bool    `json:"hurried,omitempty"`
	Ends       []int   `json:"ends,omitempty"`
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
	case errors.Is(err, store.ErrDamaged):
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
			result, err := storedRun(trial{candidate: each, seed: seed}, w)
			if err != nil {
				whole = false
				continue
			}
			each.add(result)
		}
	}
	if !whole {
		w.log("some of the earlier runs are gone, so the budget starts again; the others are still used")
		return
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
func storedRun(t trial, w *workers) (*curbench.Result, error) {
	config := t.config
	config.Seed = t.seed
	dir, err := curbench.Locate(w.ctx, config, w.silent(config.Net))
	if err != nil {
		return nil, err
	}
	return curbench.ReadResult(dir)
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
	}
	for _, each := range c.candidates {
		if len(each.runs) > 0 && each.failure == nil {
			content.Seeds[each.String()] = each.seeds()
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
