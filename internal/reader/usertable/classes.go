package usertable

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/codec/labeltext"
	"github.com/curbench-go/curbench/internal/codec/table"
	"github.com/curbench-go/curbench/internal/declare/limit"
	"github.com/curbench-go/curbench/internal/message/quantity"
	"github.com/curbench-go/curbench/metric"
)

// classify makes classes of the labels that were read.
func (r *reader) classify(examples data.Examples) (*data.Dataset, error) {
	for _, name := range r.meanings.unmet() {
		r.warn("no row has the label %q that --unlabelled names", name)
	}
	names := distinct(r.labels)
	// So many labels are scores, or are refused whatever they hold.
	tooMany := len(names) > limit.Classes
	list := ""
	if !tooMany {
		list = labeltext.List(names)
	}
	// "3,4" is a list or a number. Where commas mark decimals, semicolons separate.
	commas := labeltext.DecimalCommas(names) && (r.separator == ';' || list == "")

	options := r.request.Options
	order := r.meanings.declared
	options.ExactLabels = options.ExactLabels || order != nil
	var score metric.Metric
	if !options.ExactLabels {
		if list != "" && !commas {
			where := cmp.Or(r.meanings.where[list], r.request.Path)
			return nil, fmt.Errorf("%s: %q holds %.40q, %s; if each such value is one class, give --exact-labels",
				where, r.Label, list, table.NotOneValue)
		}
		if !tooMany {
			r.warnOfDoubtful(names)
		}
		if r.roundScores(names, commas) {
			score = metric.Spearman
		}
	}

	d, err := options.NewDataset(examples, r.labels)
	if err != nil {
		return nil, fmt.Errorf("%s, column %q: %w; if another column holds the classes, name it with "+
			"--label-column", r.request.Path, r.Label, err)
	}
	d.Metric = score
	if order == nil && commas {
		byValue := func(a, b string) int { return cmp.Compare(labeltext.Number(pointed(a)), labeltext.Number(pointed(b))) }
		order = slices.SortedStableFunc(slices.Values(d.Classes), byValue)
	}
	if order != nil {
		orderClasses(d, order)
	}
	return d, nil
}

func pointed(number string) string { return strings.Replace(number, ",", ".", 1) }

func (r *reader) warnOfDoubtful(names []string) {
	for _, name := range labeltext.Doubtful(names) {
		rows := 0
		for _, other := range r.labels {
			if other == name {
				rows++
			}
		}
		argument := name
		if strings.ContainsAny(name, `?<\#! `) { // for the shell
			argument = "'" + name + "'"
		}
		r.warn("the label %q, in %s, is taken for a class; give --unlabelled %s if it stands for none, "+
			"or else --exact-labels", name, quantity.Count(rows, "row"), argument)
	}
}

// roundScores treats graded labels as the protocol treats STS-B's, and reports whether they are such.
func (r *reader) roundScores(names []string, commas bool) bool {
	const mostGrades = 20 // half stars are classes
	rounded := map[string]string{}
	fractions := false
	for _, name := range names {
		number := name
		if commas {
			number = pointed(name)
		}
		value, err := strconv.ParseFloat(number, 64)
		if err != nil {
			return false
		}
		rounded[name] = strconv.FormatFloat(math.Floor(value), 'f', -1, 64)
		fractions = fractions || value != math.Floor(value)
	}
	if !fractions || len(names) <= mostGrades || len(names) > len(r.labels)*9/10 {
		return false
	}
	for i, name := range r.labels {
		r.labels[i] = rounded[name]
	}
	r.notes = append(r.notes, fmt.Sprintf("the labels are scores, and are rounded down to classes "+
		"(--exact-labels keeps all %d)", len(names)))
	return true
}

// orderClasses puts the classes in the order of some names, and any others after them.
func orderClasses(d *data.Dataset, names []string) {
	rank := map[string]int{}
	for i, name := range names {
		rank[cmp.Or(strings.TrimSpace(name), strconv.Itoa(i))] = i - len(names)
	}
	before := d.Classes
	d.Classes = slices.Clone(before)
	slices.SortStableFunc(d.Classes, func(a, b string) int { return rank[a] - rank[b] })
	number := map[string]int{}
	for class, name := range d.Classes {
		number[name] = class
	}
	for row, class := range d.Labels {
		d.Labels[row] = number[before[class]]
	}
}
