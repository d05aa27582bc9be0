package main

import (
	"encoding/csv"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/curbench-go/curbench/internal/compare"
	"github.com/curbench-go/curbench/metric"
	"github.com/curbench-go/curbench/report"
)

// domain is the part of one of the paper's tables that has been run.
type domain struct {
	name, table string
	nets        []string
}

var domains = []domain{
	{"images", "9", []string{"lenet"}},
	{"text", "10", []string{"lstm"}},
	{"graphs", "11", []string{"gcn", "gin", "gat"}},
}

// cell is a row that the paper has too.
type cell struct {
	*report.Row
	table  *report.Table
	domain domain
}

func differs(r *report.Row) bool { return r.PaperP < 0.05 }

// paperTable is the number of the table that the paper has it in. Plain training is in Table 3.
func (c cell) paperTable() string {
	if c.Label == "base" {
		return "3"
	}
	return c.domain.table
}

// cells returns those that pass a test.
func (s scores) cells(test func(cell) bool) (cells []cell) {
	for _, d := range domains {
		for _, t := range s.Tables() {
			for _, r := range t.Rows {
				if c := (cell{r, t, d}); slices.Contains(d.nets, t.Net) && r.PaperMean.Defined() && test(c) {
					cells = append(cells, c)
				}
			}
		}
	}
	return cells
}

func countCells(path string) (map[string]int, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	lines, err := csv.NewReader(file).ReadAll()
	if err != nil {
		return nil, err
	}
	counts := map[string]int{}
	for _, line := range lines[1:] {
		counts[line[len(line)-1]]++
		counts[""]++
	}
	return counts, nil
}

// agreement says how much of each table has been run, and how far that is from the paper.
func (e evidence) agreement() string {
	g := newGrid(1, "The paper's table", "Cells", "Rerun", "With five seeds", "Agree", "Mean distance", "Ours less theirs")
	line := func(title, table string) {
		var gaps, distances []metric.Value
		agree, whole := 0, 0
		for _, c := range e.cells(func(c cell) bool { return table == "" || c.paperTable() == table }) {
			gaps = append(gaps, c.Mean-c.PaperMean)
			distances = append(distances, metric.Value(math.Abs(float64(c.Mean-c.PaperMean))))
			if !differs(c.Row) {
				agree++
			}
			if c.Seeds == 5 {
				whole++
			}
		}
		g.add(title, strconv.Itoa(e.paperCells[table]), strconv.Itoa(len(gaps)), strconv.Itoa(whole), strconv.Itoa(agree),
			show("%.1f", 100*compare.Mean(distances)), compare.Points(compare.Mean(gaps)))
	}
	line("3: plain training", "3")
	for _, d := range domains {
		line(d.table+": methods on "+d.name, d.table)
	}
	line("all", "")
	return g.String()
}

// differing lists the cells that do not agree.
func (e evidence) differing() string {
	g := newGrid(2, "Task", "Method", "Ours", "Paper", "A second look")
	for _, c := range e.cells(func(c cell) bool { return differs(c.Row) }) {
		theirs := plusMinus(c.PaperMean, c.PaperStd)
		g.add(c.table.Data+", "+c.table.Net, code(c.Label), spread(c.Row), theirs, e.secondLook(c))
	}
	return g.String()
}

// secondLook is the study of a cell that has more seeds, or else the one that changes the most parameters.
func (e evidence) secondLook(c cell) (text string) {
	study := e.studies.find(c.table.Dataset, c.table.Net, c.table.Setting)
	if r := study.Row(c.Label); r != nil && r.Seeds > c.Seeds {
		verdict := "agree"
		if differs(r) {
			verdict = "differ"
		}
		return fmt.Sprintf("%s with %d seeds, which %s", spread(r), r.Seeds, verdict)
	}
	most := 0
	for _, r := range study.Rows {
		if changes := strings.Fields(r.Label)[1:]; r.Method == c.Method && len(changes) > most {
			most, text = len(changes), spread(r)+" with "+code(strings.Join(changes, " "))
		}
	}
	return text
}

// besidePaper has every cell of a dataset.
func (s scores) besidePaper(dataset string) string {
	var columns []*report.Table
	var labels []string
	header, texts := []string{"Method"}, map[*report.Row]string{}
	for _, c := range s.cells(func(c cell) bool { return c.table.Dataset == dataset }) {
		if !slices.Contains(columns, c.table) {
			columns, header = append(columns, c.table), append(header, c.table.Net+", "+c.table.Setting)
		}
		if !slices.Contains(labels, c.Label) {
			labels = append(labels, c.Label)
		}
		texts[c.Row] = fmt.Sprintf("%s%s (%s)", spread(c.Row), dagger(c.Privileged), show("%.1f", 100*c.PaperMean))
		if differs(c.Row) {
			texts[c.Row] = "**" + texts[c.Row] + "**"
		}
	}
	g := newGrid(1, header...)
	for _, label := range labels {
		line := []string{code(label)}
		for _, t := range columns {
			line = append(line, texts[t.Row(label)])
		}
		g.add(line...)
	}
	return g.String()
}
