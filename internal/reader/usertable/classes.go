package usertable

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/codec/labeltext"
	"github.com/curbench-go/curbench/internal/codec/table"
	"github.com/curbench-go/curbench/internal/declare/limit"
	"github.com/curbench-go/curbench/internal/message/quantity"
)

// classify makes classes of the labels that were read.
func (r *reader) classify(examples data.Examples) (*data.Dataset, error) {
	for _, name := range r.meanings.unmet() {
		r.warn("no row has the label %q that --unlabelled names", name)
	}
	for _, file := range r.files {
		if file.origin != nil && file.origin.Sheet() != "" {
			r.notes = append(r.notes, fmt.Sprintf("the table of %s is its sheet %.40q", file.path, file.origin.Sheet()))
		}
	}
	names := distinct(r.labels)
	// So many labels are refused whatever they hold.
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
	if !options.ExactLabels {
		if list != "" && !commas {
			where := cmp.Or(r.meanings.where[list], r.request.Path)
			return nil, fmt.Errorf("%s: %q holds %.40q, %s; if each such value is one class, give --exact-labels",
				where, r.Label, list, table.NotOneValue)
		}
		if err := r.checkNoQuantity(); err != nil {
			return nil, err
		}
		if !tooMany {
			r.warnOfDoubtful(names)
		}
	}

	d, err := options.NewDataset(examples, r.labels)
	if err != nil {
		return nil, fmt.Errorf("%s, column %q: %w; if another column holds the classes, name it with "+
			"--label-column", r.request.Path, r.Label, err)
	}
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

// checkNoQuantity refuses amounts, unless the file declares them to be categories.
func (r *reader) checkNoQuantity() error {
	counts := map[string]int{}
	for _, name := range r.labels {
		counts[name]++
	}
	if r.meanings.categories || !labeltext.Quantity(r.Label, counts) {
		return nil
	}
	return fmt.Errorf("%s: the column %q holds a quantity, with %d different values, and regression is not "+
		"supported; cut it into classes, name another column with --label-column, or give --exact-labels if "+
		"each value is a class", r.request.Path, r.Label, len(counts))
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
