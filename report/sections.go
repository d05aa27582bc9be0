package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/curbench-go/curbench/internal/compare"
	"github.com/curbench-go/curbench/internal/declare/option"
	"github.com/curbench-go/curbench/internal/message/quantity"
	"github.com/curbench-go/curbench/internal/setup"
	"github.com/curbench-go/curbench/metric"
)

// section is a part of the report, in plain words that each format escapes in its own way.
type section struct {
	Title string
	// Lead stands below the title, and Notes are a list.
	Lead    string
	Columns []column
	Notes   []string

	// subject is the *Table, the *Board or the method's label that it shows, if any.
	subject any
	kind    kind
}

// kind says where a section stands on the page.
type kind int

const (
	answerKind kind = iota
	boardKind
	warningKind
	methodKind
	tableKind
	acrossKind
	legendKind
)

type column struct {
	Name  string
	Cells []string
	// Words aligns it to the left. Cost puts it in a second block, where lines must be short.
	Words, Cost bool

	// On the page, each cell may link to the section on a subject, and may have a bar beside it.
	opens []any
	Links []string
	Bars  []*bar
}

// blocks has the columns of cost apart, behind the first column again.
func (s section) blocks() [][]column {
	if cost := slices.IndexFunc(s.Columns, func(c column) bool { return c.Cost }); cost > 0 {
		return [][]column{s.Columns[:cost], slices.Concat(s.Columns[:1], s.Columns[cost:])}
	}
	if s.Columns == nil {
		return nil
	}
	return [][]column{s.Columns}
}

// Lines returns the cells line by line.
func (s section) Lines() (lines [][]string) {
	for _, c := range s.Columns {
		for i, cell := range c.Cells {
			if i == len(lines) {
				lines = append(lines, nil)
			}
			lines[i] = append(lines[i], cell)
		}
	}
	return lines
}

// add appends a column, unless all its cells are empty.
func add[T any](s *section, items []T, c column, cell func(T) string) {
	c.Cells = mapped(items, cell)
	if strings.Join(c.Cells, "") != "" {
		s.Columns = append(s.Columns, c)
	}
}

// sections puts the answer and the boards first, and the tables that compare nothing last among theirs.
func (r *Report) sections() []section {
	all := []section{{Title: "Answer", Lead: r.answer(), kind: answerKind}}
	if len(r.boards) > 1 {
		addFirsts(&all[0], r.boards)
	}
	all = append(all, mapped(r.boards, (*Board).section)...)
	tables := slices.Concat(r.tuned(), r.tables)
	idle := filter(tables, func(t *Table) bool { return !anyRow((*Row).isTested)(t) })
	for _, t := range slices.Concat(comparing(tables), idle) {
		all = append(all, t.section())
		if s := t.controlSection(); len(s.Columns) > 0 {
			all = append(all, s)
		}
	}
	if len(r.overviewed()) > 1 {
		all = append(all, r.overviews()...)
	}
	if s := r.summary(); len(comparing(r.final)) > 1 && len(s.Columns) > 0 {
		all = append(all, s)
	}
	all = append(all, section{Title: "How to read this", Lead: r.howToRead(), kind: legendKind})
	if len(r.warnings) > 0 {
		all = append(all, section{Title: "Warnings", Notes: r.warnings, kind: warningKind})
	}
	return all
}

func (r *Report) howToRead() string {
	text := "Scores are in percent: the mean ± standard deviation over the seeds, at the best validation epoch " +
		"and at the last. Gain is the difference from " + r.options.Against + ", paired by seed, with its own " +
		"95% interval. The verdict is from a paired t-test at 5%, and p has Holm's correction for all methods " +
		"of a table."
	if r.boards != nil {
		text += " On a leaderboard ▲ and ▼ are those verdicts, on each seed's mean over the tasks, so they speak " +
			`of these tasks and their examples. A method loses where its gain is negative, and "over the ` +
			`first" is on the tasks and seeds that both have. Time is a multiple of base's on the same ` +
			"machine, or with ≈ on another."
	}
	for _, note := range []struct {
		applies func(*Row) bool
		text    string
	}{
		{
			func(r *Row) bool { return r.Finding != "" || r.ControlFinding != "" },
			fmt.Sprintf(`Where it is unclear, the finding is "no real difference" if the interval lies within `+
				`−%[1]g to +%[1]g, "likely" if it passes a milder correction, under which 5%% of such findings `+
				`may be false, and "no gain" if the interval lies below +%[1]g. "Needs" is the number of seeds `+
				"that would decide, if the gain and its spread stayed as they are.", float32(100*r.options.Margin)),
		},
		{
			func(r *Row) bool { return r.Covers == compare.NewExamples },
			"On your own data, intervals and verdicts are about new examples from the same source: they allow " +
				"for the seeds, and for which examples happened to be collected. Where no number of seeds would " +
				`decide, "needs" is about how many test labels would.`,
		},
		{
			func(r *Row) bool { return r.Test == compare.Sequential },
			"Where seeds were added until they decided, the test and the interval are sequential ones, " +
				"which allow for that.",
		},
		{
			func(r *Row) bool { return r.base != nil && r.hasEpochs() },
			`"To base's best" is the time until the validation score first equals that of base, ` +
				"with the number of seeds that got there.",
		},
		{
			func(r *Row) bool { return r.PaperMean.Defined() },
			"The paper's figures are from Zhou et al., CurBench, ICML 2024, whose deviation divides by n; " +
				"ours divides by n − 1.",
		},
		{
			func(r *Row) bool { return r.Passes.Defined() },
			"Passes are those of an example through any net that the method needed; a backward one counts twice. " +
				"They leave out other work, such as a judge's, so compare costs by time.",
		},
		{
			(*Row).hasControl,
			"The tests against controls share one correction with those against " + r.options.Against + ".",
		},
	} {
		if slices.ContainsFunc(r.tables, anyRow(note.applies)) {
			text += " " + note.text
		}
	}
	return text
}

// show formats a value, or gives "" for an undefined one.
func show(format string, v metric.Value) string {
	if !v.Defined() {
		return ""
	}
	return fmt.Sprintf(format, float64(v))
}

func spread(mean, sd metric.Value) string { return show("%.2f", 100*mean) + show(" ± %.2f", 100*sd) }

// interval is empty where there is none.
func interval(d compare.Decision) string {
	return covering(compare.ShowInterval(d.Low, d.High, 2), d.Cover)
}

func covering(interval string, cover compare.Cover) string {
	if interval != "" && cover == compare.TheseExamples {
		return interval + " (seeds only)"
	}
	return interval
}

func (r *Row) interval() string { return interval(r.decision) }

func needs(seeds, labels metric.Value) string {
	return show("%.0f", seeds) + show("%.0f test labels", labels)
}

func showP(p metric.Value) string {
	if p < 0.001 {
		return "<0.001"
	}
	return show("%.3f", p)
}

func (t *Table) lead() string {
	if t.shared.Epochs == 0 && t.Metric == "" { // a file may hold scores alone
		return strings.TrimSpace(t.testLead())
	}
	lead := fmt.Sprintf("Score: %s. %s of %s data", t.Metric, quantity.Count(t.shared.Epochs, "epoch"), t.DataStatus)
	// A run from a user's own loop may tell neither its batch size nor its rate.
	if t.shared.BatchSize > 0 {
		lead += fmt.Sprintf(", in batches of %d", t.shared.BatchSize)
	}
	if t.isTuned() {
		lead += fmt.Sprintf(" at each method's best of %d learning rates on the validation set", t.rates)
	} else if t.shared.LearningRate > 0 {
		lead += fmt.Sprintf(" at a learning rate of %.4g", t.shared.LearningRate)
	}
	lead += "."
	others := setup.WithoutAnswers(t.shared.Config)                                      // the title names them
	others.Epochs, others.BatchSize, others.LearningRate, others.Freeze = 0, 0, 0, false // said above
	for _, f := range filter(recipe(&others), option.Field.IsSet) {
		lead += fmt.Sprintf(" It ran with --%s.", inWords(f))
	}
	if i := slices.IndexFunc(t.Rows, func(r *Row) bool { return r.LargestClass.Defined() }); i >= 0 {
		lead += show(" Always naming the largest class scores %.2f.", 100*t.Rows[i].LargestClass)
	}
	return lead + t.testLead()
}

func (t *Table) testLead() (lead string) {
	if rival := t.Rows[0].rival; rival != nil && rival.Method != "base" {
		lead += fmt.Sprintf(" Gains are over %s.", rival.name())
	}
	if t.test == compare.Sequential {
		lead += " Seeds were added until they decided, so the test is sequential."
	}
	return lead
}

func (t *Table) section() section {
	s := section{Title: t.title(), Lead: t.lead(), subject: t, kind: tableKind}
	with := func(c column, cell func(*Row) string) { add(&s, t.Rows, c, cell) }
	with(column{Name: "method", Words: true}, (*Row).name)
	if t.isTuned() {
		with(column{Name: "lr"}, func(r *Row) string { return show("%.4g", r.LearningRate) })
	}
	with(column{Name: "seeds"}, func(r *Row) string {
		if r.Verdict != "" && r.Pairs != r.Seeds {
			return fmt.Sprintf("%d (%d paired)", r.Seeds, r.Pairs)
		}
		return strconv.Itoa(r.Seeds)
	})
	with(column{Name: "score"}, func(r *Row) string { return spread(r.Mean, r.Std) })
	with(column{Name: "mismatched"}, func(r *Row) string { return spread(r.MismatchedMean, r.MismatchedStd) })
	with(column{Name: "gain"}, func(r *Row) string { return show("%+.2f", 100*r.Gain) })
	with(column{Name: "95% interval"}, (*Row).interval)
	with(column{Name: "p"}, func(r *Row) string { return showP(r.HolmP) })
	with(column{Name: "verdict", Words: true}, func(r *Row) string { return r.Verdict })
	with(column{Name: "finding", Words: true}, func(r *Row) string { return r.Finding })
	with(column{Name: "needs"}, func(r *Row) string { return needs(r.SeedsNeeded, r.LabelsNeeded) })
	with(column{Name: "paper"}, func(r *Row) string { return spread(r.PaperMean, r.PaperStd) })
	with(column{Name: "last epoch", Cost: true}, func(r *Row) string { return spread(r.LastMean, r.LastStd) })
	with(column{Name: "× base's time", Cost: true}, (*Row).times)
	with(column{Name: "passes", Cost: true}, (*Row).passes)
	with(column{Name: "time", Cost: true}, func(r *Row) string { return showSeconds(r.Seconds) })
	with(column{Name: "teacher", Cost: true}, func(r *Row) string { return showSeconds(r.TeacherSeconds) })
	with(column{Name: "total", Cost: true}, func(r *Row) string {
		if r.TeacherSeconds == 0 {
			return ""
		}
		return showSeconds(r.Seconds + r.TeacherSeconds)
	})
	with(column{Name: "memory", Cost: true}, func(r *Row) string {
		if r.Memory == 0 {
			return ""
		}
		return quantity.Bytes(float64(r.Memory))
	})
	with(column{Name: "to base's best", Cost: true}, func(r *Row) string {
		if r.base == nil || !r.hasEpochs() {
			return ""
		}
		return fmt.Sprintf("%s (%d)", cmp.Or(showSeconds(r.ToBase), "never"), r.Reached)
	})
	with(column{Name: "noise AUC", Cost: true}, func(r *Row) string { return show("%.2f", r.NoiseAUC) })
	return s
}

// summary is the paper's Table 3, but for how the best method is picked.
func (r *Report) summary() section {
	type line struct {
		table *Table
		*Row
	}
	var lines []line
	for _, t := range r.final {
		for _, label := range []string{t.Best, t.BestPrivileged} {
			if label != "" {
				lines = append(lines, line{t, t.Row(label)})
			}
		}
	}
	s := section{
		Title: "Summary",
		Lead:  "The method that gained most on the validation set, against " + r.options.Against + ".",
		kind:  acrossKind,
	}
	add(&s, lines, column{Name: "data, net", Words: true}, func(l line) string { return l.table.title() })
	add(&s, lines, column{Name: r.options.Against}, func(l line) string { return spread(l.rival.Mean, l.rival.Std) })
	add(&s, lines, column{Name: "best method", Words: true}, line.name)
	add(&s, lines, column{Name: "score"}, func(l line) string { return spread(l.Mean, l.Std) })
	add(&s, lines, column{Name: "gain"}, func(l line) string { return show("%+.2f", 100*l.Gain) })
	add(&s, lines, column{Name: "95% interval"}, line.interval)
	add(&s, lines, column{Name: "verdict", Words: true}, func(l line) string { return l.Verdict })
	add(&s, lines, column{Name: "finding", Words: true}, func(l line) string { return l.Finding })
	return s
}
