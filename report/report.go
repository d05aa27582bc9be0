// Package report compares the methods in folders of runs, and writes the tables and figures.
package report

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/curbench-go/curbench/internal/compare"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/method"
)

// Report is the comparison of some runs.
type Report struct {
	options Options
	runs    int
	// read holds all the runs, with the controls.
	read   []*run
	tables []*Table
	// final has one table in place of those that differ by their learning rate alone.
	final    []*Table
	boards   []*Board
	warnings []string
}

// Options says what the methods are held to. A field that is left out has its default.
type Options struct {
	// Against is the method that the others are tested against, by default base. If it ran with several
	// parameters, those count that are best on the validation set, unless Against is a row's label.
	Against string
	// Margin is the largest gain or loss that is no real difference, as a fraction. Its default is 0.01.
	Margin float64
	// Sequential says that seeds were added because of earlier results, so that every table needs the
	// sequential test. The runs of a sweep that added them say so themselves.
	Sequential bool
	// Benchmark says that own data is a fixed benchmark, as the paper's datasets are. Its intervals and
	// verdicts then cover the seeds alone, and say nothing of new examples.
	Benchmark bool
}

// Check returns the options with their defaults.
func (o Options) Check() (Options, error) {
	o.Against = cmp.Or(strings.TrimSpace(o.Against), "base")
	if spec, err := method.Lookup(o.Against); err == nil {
		o.Against = spec.Name
	}
	var err error
	o.Margin, err = compare.CheckMargin(o.Margin)
	return o, err
}

// Read finds the runs in and below some folders, and in files of scores. One that is damaged or
// unfinished becomes a warning.
func Read(paths ...string) (*Report, error) { return ReadWith(Options{}, paths...) }

// ReadWith is Read with options.
func ReadWith(options Options, paths ...string) (*Report, error) {
	options, err := options.Check()
	if err != nil {
		return nil, err
	}
	runs, warnings, err := readRuns(paths)
	if err != nil {
		return nil, err
	}
	if len(runs) == 0 {
		return nil, errors.New(strings.Join(append([]string{"there is no finished run in " + some(paths)}, warnings...), "; "))
	}
	r := newReport(runs, warnings, options)
	if len(r.tables) == 0 {
		return nil, fmt.Errorf("%s holds only controls; give the runs of their methods too", some(paths))
	}
	hasRival := anyRow(func(r *Row) bool { return r.rival != nil })
	if options.Against != "base" && !slices.ContainsFunc(r.tables, hasRival) {
		return nil, usage.Unknown("method to test against", options.Against, methodLabels(r.tables))
	}
	return r, nil
}

// With returns the report on some more runs as well, and reads only those.
func (r *Report) With(paths ...string) (*Report, error) {
	more, warnings, err := readRuns(paths)
	if err != nil {
		return nil, err
	}
	runs, _ := withoutCopies(slices.Concat(r.read, more))
	return newReport(runs, warnings, r.options), nil
}

// newReport takes checked options.
func newReport(runs []*run, warnings []string, options Options) *Report {
	if options.Benchmark {
		for _, r := range runs {
			r.heldOut = nil
		}
	}
	scored, standIns := withoutRefits(runs)
	warnings = warnOf(warnings, standIns, "A refit's scores are those of its first run, which held examples out")
	compared, orphans := attachControls(scored)
	warnings = warnOf(warnings, orphans, "Controls are left out where their method's run is missing")
	r := &Report{options: options, read: runs, runs: len(scored) - len(orphans), tables: tabulate(compared, options)}
	r.final = tune(r.tables, options)
	r.boards = newBoards(r.final, options)
	r.warnings = append(warnings, r.caveats()...)
	return r
}

// Tables returns what the format "json" has as its tables.
func (r *Report) Tables() []*Table { return slices.Clone(r.tables) }

// Warnings lists what a reader must know before trusting the figures.
func (r *Report) Warnings() []string { return slices.Clone(r.warnings) }

// Formats lists what Write takes.
func Formats() []string {
	return []string{"text", "markdown", "csv", "json", "latex", "html", "latex-table", "scores"}
}

// Write writes the report in one of Formats. All but "csv" and "scores" hold the warnings, and HTML the
// figures. The format "latex-table" is the methods by dataset alone, to be input into a paper, and
// "scores" has a line of CSV for each run, which Read takes in place of its folder.
func (r *Report) Write(w io.Writer, format string) (err error) {
	out := bufio.NewWriter(w) // keeps the first error for Flush
	switch format {
	case "text":
		writeText(out, r.sections())
	case "markdown":
		writeMarkdown(out, r.sections())
	case "latex":
		writeLaTeX(out, r.sections())
	case "latex-table":
		writeLaTeXTables(out, r.overviews(), r.warnings)
	case "html":
		err = r.writeHTML(out)
	case "csv":
		err = r.writeCSV(out)
	case "scores":
		err = r.writeScores(out)
	case "json":
		err = r.writeJSON(out)
	default:
		return usage.Unknown("format", format, Formats())
	}
	return cmp.Or(err, out.Flush())
}

// some lists the first few names, which may hold commas.
func some(names []string) string { return list(names, "; ", "; ") }

// and lists the first few names as a sentence does.
func and(names []string) string { return list(names, ", ", " and ") }

func list(names []string, between, beforeLast string) string {
	const most = 3
	last := len(names) - 1
	switch {
	case last < 1:
		return strings.Join(names, "")
	case last > most:
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], between), len(names)-most)
	}
	return strings.Join(names[:last], between) + beforeLast + names[last]
}

// filter returns the items that pass a test, or nil.
func filter[T any](items []T, test func(T) bool) (passed []T) {
	for _, item := range items {
		if test(item) {
			passed = append(passed, item)
		}
	}
	return passed
}

// mapped returns a value for each item.
func mapped[T, V any](items []T, of func(T) V) []V {
	values := make([]V, len(items))
	for i, item := range items {
		values[i] = of(item)
	}
	return values
}

// groups splits items by a key, in the order in which the keys first appear.
func groups[T any, K comparable](items []T, key func(T) K) (all [][]T) {
	index := map[K]int{}
	for _, item := range items {
		k := key(item)
		if _, known := index[k]; !known {
			index[k], all = len(all), append(all, nil)
		}
		all[index[k]] = append(all[index[k]], item)
	}
	return all
}
