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

// points shows a difference of two fractions.
func points(x metric.Value) string {
	text := show("%+.1f", 100*x)
	if text == "+0.0" || text == "-0.0" {
		return "0.0"
	}
	return strings.Replace(text, "-", "−", 1)
}

var marks = map[string]string{compare.Better: "▲ ", compare.Worse: "▼ "}

func marked(gain metric.Value, verdict string) string { return marks[verdict] + points(gain) }

func interval(low, high metric.Value) string {
	if points(low) == points(high) {
		return absent
	}
	return points(low) + " to " + points(high)
}

func spread(r *report.Row) string { return show("%.1f", 100*r.Mean) + show(" ± %.1f", 100*r.Std) }

func dagger(privileged bool) string {
	if privileged {
		return " †"
	}
	return ""
}

func code(label string) string { return "`" + label + "`" }

func (e *entry) name() string     { return code(e.label) + dagger(e.isPrivileged()) }
func nameOf(r *report.Row) string { return code(r.Label) + dagger(r.Privileged) }
