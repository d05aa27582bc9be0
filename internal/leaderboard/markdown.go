package main

import (
	"fmt"
	"strings"

	"github.com/curbench-go/curbench/internal/compare"
	"github.com/curbench-go/curbench/metric"
	"github.com/curbench-go/curbench/report"
)

const absent = "–"

// grid is a Markdown table.
type grid struct{ strings.Builder }

// newGrid aligns the first columns, which hold words, to the left, and the others to the right.
func newGrid(ofWords int, header ...string) *grid {
	g := &grid{}
	g.add(header...)
	g.WriteString("|" + strings.Repeat("---|", ofWords) + strings.Repeat("--:|", len(header)-ofWords) + "\n")
	return g
}

func (g *grid) add(cells ...string) { g.WriteString("| " + strings.Join(cells, " | ") + " |\n") }

func show(format string, x metric.Value) string {
	if !x.Defined() {
		return absent
	}
	return fmt.Sprintf(format, float64(x))
}

func gain(r *report.Row) string {
	if r == nil {
		return absent
	}
	return compare.Marked(r.Gain, r.Verdict)
}

func meanGain(e *report.Entry) string {
	if e == nil {
		return absent
	}
	return compare.Marked(e.Gain, e.Verdict)
}

func spread(r *report.Row) string { return plusMinus(r.Mean, r.Std) }

func plusMinus(mean, std metric.Value) string {
	if !std.Defined() {
		return show("%.1f", 100*mean)
	}
	return show("%.1f", 100*mean) + show(" ± %.1f", 100*std)
}

func dagger(privileged bool) string {
	if privileged {
		return " †"
	}
	return ""
}

// code leaves a name's mark of privilege outside.
func code(name string) string {
	label, privileged := strings.CutSuffix(name, dagger(true))
	return "`" + label + "`" + dagger(privileged)
}
