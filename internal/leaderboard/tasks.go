package main

import "slices"

// gains has a line for each method, and a column for each task.
func (s scores) gains(setting string) string {
	tasks := s.ran(allTasks, setting)
	header := []string{"Method"}
	baseScores := []string{"the score of `base`"}
	for _, on := range tasks {
		header = append(header, on.name)
		baseScores = append(baseScores, spread(s.find(on, setting).row("base")))
	}
	g := newGrid(1, header...)
	g.add(baseScores...)

	for _, e := range s.board(allTasks, setting) {
		cells := []string{e.name()}
		for _, on := range tasks {
			cells = append(cells, s.find(on, setting).row(e.label).markedGain())
		}
		g.add(cells...)
	}
	return g.String()
}

func (r *row) markedGain() string {
	if r == nil {
		return absent
	}
	return marked(float64(r.Gain), r.Verdict)
}

// rivals sets a method against the other that is best on the validation set, without privilege.
func (s scores) rivals(label string) string {
	g := newGrid(3, "Setting", "Task", "Rival", "Gain over `base`", "Over the rival", "95% interval")
	for _, in := range []setting{noise, given, imbalance} {
		title := in.title
		for _, on := range s.ran(allTasks, in.name) {
			entries := s.board([]task{on}, in.name)
			own := entryOf(entries, label)
			others := slices.DeleteFunc(entries, func(e *entry) bool { return e == own || e.isPrivileged() })
			if own == nil || len(others) == 0 {
				continue
			}
			rival := slices.MinFunc(others, byValidation).rows[0]
			lead := own.pooled(func(r *row, seed string) float64 { return r.at(seed).score - rival.at(seed).score })
			g.add(title, on.name, rival.name(), own.rows[0].markedGain(), points(lead.Mean), interval(lead))
			title = ""
		}
	}
	return g.String()
}

// variants has a line for each set of parameters that a method ran with.
func (s scores) variants(on task, setting, method string) string {
	g := newGrid(1, "Method", "Score", "Gain", "95% interval")
	t := s.find(on, setting)
	if t == nil {
		return g.String()
	}
	g.add(code("base"), spread(t.row("base")), "", "")
	for _, r := range t.Rows {
		if r.Method == method {
			g.add(r.name(), spread(r), r.markedGain(), points(float64(r.Low))+" to "+points(float64(r.High)))
		}
	}
	return g.String()
}
