package tabular

import (
	"fmt"
	"slices"
	"strings"

	"github.com/curbench-go/curbench/internal/message/quantity"
	"github.com/curbench-go/curbench/internal/reader/usertable"
)

// describe says how each column was read, in the file's order.
func (c *collector) describe(columns []*column) string {
	groups := map[string][]string{}
	used := map[string]bool{c.Label: true}
	for _, read := range columns {
		used[read.name] = true
		kind, details := "numbers from", []string(nil)
		switch {
		case read.Time:
			kind = "times from"
		case read.Unit != "":
			details = []string{fmt.Sprintf("in %q", read.Unit)}
		case read.width > 1:
			kind, details = "lists from", []string{quantity.Count(read.width, "number")}
		case read.width == 0 && read.categories[0] == "":
			kind, details = "categories from", []string{fmt.Sprint(len(read.categories) - 1)}
		case read.width == 0:
			kind, details = "categories from", []string{fmt.Sprint(len(read.categories))}
		}
		if gaps := read.gaps(); gaps > 0 {
			details = append(details, fmt.Sprint(gaps, " missing"))
		}
		if read.hasOutliers {
			details = append(details, "with outliers")
		}
		item := fmt.Sprintf("%.40q", read.name)
		if details != nil {
			item += " (" + strings.Join(details, ", ") + ")"
		}
		groups[kind] = append(groups[kind], item)
	}
	unused := slices.DeleteFunc(slices.Clone(c.header), func(name string) bool { return used[name] })
	groups["no input from"] = usertable.Quoted(unused)

	var parts []string
	for _, kind := range []string{"numbers from", "times from", "lists from", "categories from", "no input from"} {
		if len(groups[kind]) > 0 {
			parts = append(parts, kind+" "+usertable.Listed(groups[kind]))
		}
	}
	return strings.Join(parts, ", ")
}
