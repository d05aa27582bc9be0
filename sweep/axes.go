package sweep

import (
	"cmp"
	"slices"
	"strings"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/declare/option"
	"github.com/curbench-go/curbench/method"
	"github.com/curbench-go/curbench/model"
)

// An axis is one of the settings of a run.
type axis struct {
	option.Field
	place int // among a config's fields
}

// axes lists them all. The later ones vary faster.
var axes = func() (all []axis) {
	for place, field := range option.Fields(&curbench.Config{}) {
		all = append(all, axis{Field: field, place: place})
	}
	slices.SortStableFunc(all, func(a, b axis) int { return cmp.Compare(a.Vary, b.Vary) })
	return all
}()

// defaults holds the values of the axes that a grid does not give.
var defaults = map[string][]string{"seeds": {"42", "666", "777", "888", "999"}, "method": {"base"}}

// Keys lists what Set takes beside METHOD.KEY. They are the names of the command's flags.
func Keys() (keys []string) {
	for _, a := range axes {
		keys = append(keys, a.Axis)
	}
	return keys
}

// isList says that the values are not alternatives, but together make one, as a pair of columns does.
// They are kept as one text, with listSeparator between.
func (a axis) isList() bool {
	_, list := a.Target().(*[]string)
	return list
}

const listSeparator = "\n"

func (a axis) set(c *curbench.Config, text string) error {
	field := option.Fields(c)[a.place]
	if a.isList() {
		return field.Set(strings.Split(text, listSeparator)...)
	}
	return field.Set(text)
}

// check finds the mistakes that show in one value alone, so that they can be traced to its line.
func (a axis) check(text string) error {
	var c curbench.Config
	err := a.set(&c, text)
	switch {
	case err != nil:
	case c.Data != "":
		_, err = data.ParseName(c.Data)
	case c.Net != "":
		_, err = model.Find(c.Net)
	case c.Method != "":
		_, err = method.Lookup(c.Method)
	default:
		_, err = c.DataOptions.Check()
	}
	return err
}
