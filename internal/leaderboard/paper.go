package main

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/curbench-go/curbench/internal/compare"
	"github.com/curbench-go/curbench/metric"
	"github.com/curbench-go/curbench/report"
)

// The lines and columns of the TUDataset part of the paper's Table 11.
var (
	paperDatasets = []string{"mutag", "proteins", "nci1"}
	paperNets     = []string{"gcn", "gin", "gat"}
	paperMethods  = []string{
		"base", "adaptive_cl", "dcl", "dds", "dihcl", "lre", "mcl", "mw_net", "screener_net", "spl", "superloss", "ttcl",
	}
)

type paperColumn struct {
	title string
	table *report.Table
}

// paperColumns leaves out those that have not run.
func (s scores) paperColumns(dataset string) (columns []paperColumn) {
	for _, net := range paperNets {
		columns = append(columns,
			paperColumn{strings.ToUpper(net), s.find(dataset, net, given.name)},
			paperColumn{strings.ToUpper(net) + ", noise", s.find(dataset, net, noise.name)},
		)
	}
	return slices.DeleteFunc(columns, func(c paperColumn) bool { return c.table.Rows == nil })
}

func (s scores) besidePaper(dataset string) string {
	columns := s.paperColumns(dataset)
	header := []string{"Method"}
	for _, c := range columns {
		header = append(header, c.title)
	}
	g := newGrid(1, header...)
	for _, method := range paperMethods {
		var cells []string
		privileged := false
		for _, c := range columns {
			r := c.table.Row(method)
			if r == nil {
				cells = append(cells, absent)
				continue
			}
			privileged = privileged || r.Privileged
			cell := fmt.Sprintf("%s (%s)", spread(r), show("%.1f", 100*r.PaperMean))
			if differsFromPaper(r) {
				cell = "**" + cell + "**"
			}
			cells = append(cells, cell)
		}
		g.add(slices.Insert(cells, 0, code(method)+dagger(privileged))...)
	}
	return g.String()
}

func differsFromPaper(r *report.Row) bool { return r.PaperP < 0.01 }

// agreement sums up how far our cells are from the paper's.
func (s scores) agreement() string {
	var gaps, distances []float64
	differ := 0
	for _, dataset := range paperDatasets {
		for _, c := range s.paperColumns(dataset) {
			for _, r := range c.table.Rows {
				if !r.PaperMean.Defined() {
					continue
				}
				gap := float64(r.Mean - r.PaperMean)
				gaps = append(gaps, gap)
				distances = append(distances, math.Abs(gap))
				if differsFromPaper(r) {
					differ++
				}
			}
		}
	}
	cells := 2 * len(paperDatasets) * len(paperNets) * len(paperMethods)
	return fmt.Sprintf("We have run %d of the %d cells, and %d of them differ from the paper at the 1%% level by Welch's test.\n"+
		"On average our score is %.1f points away from the paper's, and our score less the paper's is %s.\n",
		len(gaps), cells, differ, 100*stat.Mean(distances, nil), compare.Points(metric.Value(stat.Mean(gaps, nil))))
}

// paperCosts is the paper's Table 8(c): minutes and megabytes, for GCN on NCI1.
var paperCosts = map[string][2]string{
	"adaptive_cl":  {"3.53", "5.46"},
	"dcl":          {"3.87", "5.79"},
	"dds":          {"11.62", "20.50"},
	"dihcl":        {"2.12", "5.71"},
	"lre":          {"7.77", "105.41"},
	"mcl":          {"3.03", "5.82"},
	"mw_net":       {"8.65", "24.79"},
	"screener_net": {"6.25", "7.46"},
	"spl":          {"4.75", "6.12"},
	"superloss":    {"3.90", "5.76"},
	"ttcl":         {"3.50", "5.76"},
}

func (s scores) costs() string {
	t := s.find("nci1", "gcn", given.name)
	g := newGrid(1, "Method", "Time", "MB", "Paper, minutes", "Paper, MB")
	for _, method := range paperMethods {
		if r := t.Row(method); r != nil {
			time := show("%.2f×", r.Seconds/r.Base().Seconds)
			g.add(code(method), time, show("%.1f", r.Memory/1e6), paperCosts[method][0], paperCosts[method][1])
		}
	}
	return g.String()
}
