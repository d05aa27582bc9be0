package sweep

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/disk/atomicfile"
	"github.com/curbench-go/curbench/internal/run/task"
	"github.com/curbench-go/curbench/internal/setup"
	"github.com/curbench-go/curbench/internal/store"
	"github.com/curbench-go/curbench/report"
)

// scoreLines is a file of scores, as text. Taking a suite's lines from it first spares a report on all.
type scoreLines struct {
	header []string
	lines  [][]string
}

func readLines(text string) (scoreLines, error) {
	all, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	if err != nil || len(all) == 0 {
		return scoreLines{}, err
	}
	return scoreLines{all[0], all[1:]}, nil
}

func linesOf(r *report.Report) (scoreLines, error) {
	var text strings.Builder
	if err := r.Write(&text, "scores"); err != nil {
		return scoreLines{}, err
	}
	return readLines(text.String())
}

func (s scoreLines) cell(line []string, column string) string {
	if i := slices.Index(s.header, column); i >= 0 {
		return line[i]
	}
	return ""
}

func (s scoreLines) where(keep func(line []string) bool) scoreLines {
	s.lines = slices.DeleteFunc(slices.Clone(s.lines), func(line []string) bool { return !keep(line) })
	return s
}

// taskName is what can be told of a task without reading its data.
type taskName struct {
	data, net, reviews string
	words              bool
}

func (s scoreLines) taskOf(line []string) taskName {
	return taskName{
		data:    s.cell(line, "data"),
		net:     s.cell(line, "net"),
		reviews: cmp.Or(s.cell(line, "reviews"), "0"),
		words:   strings.Contains(s.cell(line, "hashes"), strconv.Quote(store.Words)),
	}
}

// taskOf takes a checked config.
func taskOf(c curbench.Config) taskName {
	name, _ := data.ParseName(c.Data)
	name.Setting = setup.SettingOf(c)
	return taskName{
		data:    name.String(),
		net:     c.Net,
		reviews: strconv.Itoa(c.Reviews),
		words:   c.Freeze && !c.NoWords && name.Source.Domain == data.Text,
	}
}

// on returns the lines of some runs' tasks.
func (s scoreLines) on(runs []curbench.Config) scoreLines {
	tasks := map[taskName]bool{}
	for _, c := range runs {
		tasks[taskOf(c)] = true
	}
	return s.where(func(line []string) bool { return tasks[s.taskOf(line)] })
}

// beside leaves the lines with the task and seed of some new runs, but not the methods that those have
// with the same parameters. base stays.
func (s scoreLines) beside(ran scoreLines) scoreLines {
	draw := func(s scoreLines, line []string) string { return fmt.Sprintln(s.taskOf(line), s.cell(line, "seed")) }
	run := func(s scoreLines, line []string) string {
		return fmt.Sprintln(draw(s, line), s.cell(line, "method"), s.cell(line, "params"))
	}
	drawn, replaced := map[string]bool{}, map[string]bool{}
	for _, line := range ran.lines {
		if ran.cell(line, "method") != "base" {
			drawn[draw(ran, line)] = true
			replaced[run(ran, line)] = true
		}
	}
	return s.where(func(line []string) bool { return drawn[draw(s, line)] && !replaced[run(s, line)] })
}

// haveFiles reports whether some line ran on the same data and pretrained model.
func (s scoreLines) haveFiles(t task.Task) bool {
	return slices.ContainsFunc(s.lines, func(line []string) bool {
		has := func(hash string) bool { return strings.Contains(s.cell(line, "hashes"), fmt.Sprintf("%.12s", hash)) }
		return has(t.DataHash) && has(t.PretrainedHash)
	})
}

// seconds returns the mean time of a method's lines, or 0. A teacher that is a run of its own is left out.
func (s scoreLines) seconds(c curbench.Config) float64 {
	columns := []string{"train_seconds"}
	if _, apart := c.Teacher(); !apart {
		columns = append(columns, "teacher_seconds")
	}
	on := taskOf(c)
	own := s.where(func(line []string) bool { return s.cell(line, "method") == c.Method && s.taskOf(line) == on })
	mean := 0.0
	for _, line := range own.lines {
		for _, column := range columns {
			seconds, _ := strconv.ParseFloat(s.cell(line, column), 64)
			mean += seconds / float64(len(own.lines))
		}
	}
	return mean
}

func (s scoreLines) write(path string) error {
	return atomicfile.Write(path, func(w io.Writer) error {
		return csv.NewWriter(w).WriteAll(append([][]string{s.header}, s.lines...))
	})
}
