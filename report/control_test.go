package report

import (
	"slices"
	"strings"
	"testing"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/store"
)

// controls returns one for each run, with its score.
func controls(runs []*run, scores ...float64) []*run {
	all := seeds(runs[0].Data, store.Control, scores...)
	for i, control := range all {
		control.record.Schedule = "cosine"
		control.record.Hashes[store.Control] = runs[i].record.Hash()
	}
	return all
}

func costing(runs []*run, forward, backward int64) []*run {
	return each(runs, func(r *run) {
		r.ForwardPasses = forward
		r.BackwardPasses = backward
	})
}

func TestControlsShareTheCorrection(t *testing.T) {
	base := costing(seeds("d", "base", 0.5, 0.6, 0.7, 0.8, 0.9), 1000, 1000)
	up := costing(seeds("d", "up", 0.51, 0.62, 0.72, 0.82, 0.93), 3500, 500)
	alone := written(t, reportOf(slices.Concat(base, up)), "text")
	// Against base, t = 6.32 and p = 0.0032. Against the control the gains are −1, −2, −3, −4 and −5
	// points, so t = −4.24 and p = 0.0132.
	wantParts(t, alone, "+1.12 to +2.88 0.003 better", "15.81 1.0× 3k 3.0 s", "16.45 1.0× 4.5k 3.0 s")
	if strings.Contains(alone, "control") {
		t.Errorf("the report speaks of controls:\n%s", alone)
	}

	orphans := controls(seeds("d", "gone", 1), 1)
	r := reportOf(slices.Concat(controls(up, 0.52, 0.64, 0.75, 0.86, 0.98), base, up, orphans))
	wantParts(t, written(t, r, "text"),
		"+1.12 to +2.88 0.006 better",
		"up 5 4.5k 1.0× 75.00 ± 18.03 -3.00 -4.96 to -1.04 0.013 worse",
		"follows another schedule", "Controls are left out")
	if len(r.tables) != 1 || len(r.tables[0].Rows) != 2 {
		t.Errorf("the controls became tables or rows:\n%s", written(t, r, "text"))
	}
}

func TestSettingsAndSchedulesStayApartFromThePapers(t *testing.T) {
	var runs []*run
	for _, name := range []string{
		"nci1", "nci1-noise-0.4", "nci1-noise-pair-0.4", "nci1-noise-0.4-noisy-valid", "nci1-noise-human",
	} {
		runs = append(runs, seeds(name, "base", 0.5, 0.6)...)
	}
	runs = append(runs, each(seeds("nci1", "base", 0.5, 0.6), func(r *run) { r.record.Schedule = "cosine" })...)
	r := reportOf(each(runs, func(r *run) {
		r.record.Epochs = 200
		r.DataStatus = data.Official
	}))

	var withPaper, figures []string
	for _, table := range r.tables {
		if table.Rows[0].PaperMean.Defined() {
			withPaper = append(withPaper, table.Data+table.shared.Schedule)
		}
	}
	if len(r.tables) != 6 || !slices.Equal(withPaper, []string{"nci1", "nci1-noise-0.4"}) {
		t.Errorf("of %d tables, %q have the paper's figures", len(r.tables), withPaper)
	}
	for _, f := range r.figures(forViewer) {
		if against, ok := strings.CutPrefix(f.title, "Score against "); ok {
			figures = append(figures, strings.Split(against, ":")[0])
		}
	}
	if !slices.Equal(figures, []string{"noise", "noise, noisy validation", "pair noise"}) {
		t.Errorf("the scores are drawn against %q", figures)
	}
}

func TestOwnDataAndIdleMethodsAreWarnedOf(t *testing.T) {
	idle := each(seeds("d", "idle", 0.5), func(r *run) { r.AsBase = true })
	mean := each(seeds("d", "mean", 0.5), func(r *run) { r.Starved = []string{"a"} })
	wantParts(t, written(t, reportOf(slices.Concat(idle, mean)), "text"),
		"test labels may be as wrong as the rest", "exactly as base: idle in d, gcn.", "names: mean in d, gcn.")
}
