package usertable

import (
	"cmp"
	"fmt"
	"hash/maphash"
	"slices"
	"strings"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/codec/labeltext"
	"github.com/curbench-go/curbench/internal/codec/table"
	"github.com/curbench-go/curbench/internal/maths/groups"
	"github.com/curbench-go/curbench/internal/message/quantity"
	"github.com/curbench-go/curbench/internal/message/usage"
)

// Narrower is a Collector that takes all columns for inputs, and so must be told which are none.
type Narrower interface {
	// LeaveOut comes before Finish, and may name a column that is no input anyway.
	LeaveOut(column string)
}

func (r *reader) leaveOut(column string) {
	if narrower, ok := r.collector.(Narrower); ok {
		narrower.LeaveOut(column)
	}
}

// idColumn is a column whose equal values may make groups.
type idColumn struct {
	name string
	at   int // in the fields of the current file, or −1
	// given says that the user named it as the groups' column.
	given bool

	values   []uint64 // a hash for each example, or 0 where it has none
	measures bool     // it has a fraction
}

var hashSeed = maphash.MakeSeed()

func (c *idColumn) add(fields []string) {
	cell := ""
	if c.at >= 0 {
		cell = strings.TrimSuffix(fields[c.at], ".0") // as pandas writes whole numbers beside a gap
	}
	if cell == "" || (cell[0] < '0' || cell[0] > '9') && labeltext.NoNumber(cell) {
		c.values = append(c.values, 0)
		return
	}
	c.measures = c.measures || strings.Contains(cell, ".") && labeltext.IsNumber(cell)
	c.values = append(c.values, maphash.String(hashSeed, cell))
}

// watchIDs has the columns read that may hold groups. The first file says which they are.
func (f *fileRows) watchIDs() error {
	if f.first == 0 {
		if err := f.chooseIDs(); err != nil {
			return err
		}
	}
	for _, c := range f.idColumns {
		c.at = f.also(c.name)
		if c.at < 0 && c.given && f.request.Scoring == nil {
			return fmt.Errorf("%s: %w", f.file.path, UnknownColumn(c.name, f.table.Header))
		}
	}
	return nil
}

// also has a column read, and returns its place in a row's fields, or −1 if the file lacks it.
func (f *fileRows) also(name string) int {
	if slices.Contains(f.table.Header, name) && !slices.Contains(f.fields, name) {
		f.fields = append(slices.Clip(f.fields), name)
	}
	return slices.Index(f.fields, name)
}

func (f *fileRows) chooseIDs() error {
	options := cmp.Or(f.request.Scoring, &f.request.Options)
	named := func(given ...string) (columns []string) {
		for _, name := range given {
			columns = append(columns, table.Column(f.table.Header, name))
		}
		return columns
	}
	switch given := named(options.GroupColumn)[0]; {
	case given == data.NoGroups && !slices.Contains(f.table.Header, given):
		return nil
	case given == f.Label:
		return usage.Errorf("the column %q holds the labels, and cannot hold the groups", given)
	case given != "":
		f.idColumns = []*idColumn{{name: given, given: true}}
		return nil
	}
	taken := append(named(slices.Concat(options.CategoryColumns, options.TextColumns)...), named(options.TimeColumn)[0], f.Label)
	if _, narrows := f.collector.(Narrower); !narrows {
		taken = append(taken, f.Inputs...)
	}
	ignored := named(options.IgnoreColumns...)
	for place, name := range f.table.Header {
		if slices.Contains(taken, name) || IsUnnamed(name) || !NamesID(name) && !slices.Contains(ignored, name) {
			continue
		}
		if !NamesCategory(name) && !NamesRater(name) && f.holdsValues(place) {
			f.idColumns = append(f.idColumns, &idColumn{name: name})
		}
	}
	return nil
}

// holdsValues is false of lists and objects, which would stop the reading for a column that nobody asked for.
func (f *fileRows) holdsValues(column int) bool {
	if f.table.Separator != 0 {
		return true
	}
	options := f.options
	options.AllKeys = true
	t, err := table.Open(f.file.path, options, func([]string) bool { return true })
	if err != nil {
		return false
	}
	defer t.Close()
	places := t.Places(f.table.Header[column : column+1])
	if places[0] < 0 {
		return false
	}
	const mostBytes = 1 << 16
	_, err = t.Sample(places, mostBytes)
	return err == nil && !t.HasLists
}

// grouping gives each row the first with its value.
func (c *idColumn) grouping() []int {
	firsts := make([]int, len(c.values))
	seen := map[uint64]int{}
	for row, value := range c.values {
		first, met := seen[value]
		if !met || value == 0 {
			first = row
			seen[value] = row
		}
		firsts[row] = first
	}
	return firsts
}

// repeatsInAPart reports whether a value comes twice in one split of one file. Each may count its rows anew.
func (r *reader) repeatsInAPart(c *idColumn) bool {
	for i, file := range r.files {
		end := len(c.values)
		if i+1 < len(r.files) {
			end = r.files[i+1].first
		}
		for _, split := range distinct(slices.Compact(slices.Clone(r.splits[file.first:end]))) {
			values := make([]uint64, 0, end-file.first)
			for row := file.first; row < end; row++ {
				if c.values[row] != 0 && r.splits[row] == split {
					values = append(values, c.values[row])
				}
			}
			slices.Sort(values)
			if len(slices.Compact(values)) < len(values) {
				return true
			}
		}
	}
	return false
}

// found is the groups of a column.
type found struct {
	name     string
	grouping []int
	// agreement is Cohen's kappa between the labels of rows and those of their groups' first rows.
	agreement float64
}

// judgeIDs reports whether a column that the user did not name holds groups.
func (r *reader) judgeIDs(c *idColumn) (f found, isGroups bool) {
	if c.measures || !r.repeatsInAPart(c) {
		return f, false
	}
	f = found{name: c.name, grouping: c.grouping()}
	type class struct {
		rows, group int
		spread      bool // over several groups
	}
	classes := map[string]*class{}
	repeats, agreeing := 0, 0
	for row, first := range f.grouping {
		k := classes[r.labels[row]]
		if k == nil {
			k = &class{group: first}
			classes[r.labels[row]] = k
		}
		k.rows++
		k.spread = k.spread || first != k.group
		if first != row {
			repeats++
		}
		if first != row && r.labels[first] == r.labels[row] {
			agreeing++
		}
	}
	rows := len(f.grouping)
	equalPairs, spread := 0, 0
	for _, k := range classes {
		equalPairs += k.rows * k.rows
		if k.spread {
			spread++
		}
	}
	chance := float64(equalPairs) / float64(rows*rows)
	f.agreement = (float64(agreeing)/float64(repeats) - chance) / (1 - chance)

	// A few values are categories, unless they are plainly ids of people or the like. Without a telling name, the
	// labels must follow the values.
	const fewSources, few = 5, 20
	name, count := strings.ToLower(c.name), rows-repeats
	for _, value := range c.values {
		if value == 0 { // a gap is a group of its own, but no id
			count--
		}
	}
	switch {
	case 2*spread <= len(classes): // another spelling of the labels
		return f, false
	case 2*groups.Largest(f.grouping) > rows:
		return f, false
	case namesID(name) && namesSource(name) || slices.Contains(IDNames, name):
		return f, count >= fewSources
	case namesID(name) && !endsByChance(name) || namesSource(name) && name != "group":
		return f, count >= few
	}
	return f, count >= few && repeats >= few && f.agreement > 0.5
}

// findGroups returns the examples' groups, or nil. Their columns are no inputs.
func (r *reader) findGroups() (grouping []int) {
	var all []found
	for _, c := range r.idColumns {
		if c.given {
			r.leaveOut(c.name)
			all = append(all, found{name: c.name, grouping: c.grouping()})
		} else if f, isGroups := r.judgeIDs(c); isGroups {
			r.leaveOut(c.name)
			all = append(all, f)
		}
	}
	// Ids that cross, as those of buyers and of goods do, link all rows. Those that tell most of the labels go first.
	slices.SortStableFunc(all, func(a, b found) int { return cmp.Compare(b.agreement, a.agreement) })
	var names []string
	for _, f := range all {
		joined := groups.Join(grouping, f.grouping)
		if grouping != nil && 2*groups.Largest(joined) > len(joined) {
			r.notes = append(r.notes, fmt.Sprintf("the ids in %.40q make no groups, since they link most rows", f.name))
			continue
		}
		grouping = joined
		names = append(names, f.name)
	}
	if groups.Largest(grouping) < 2 {
		return nil
	}
	r.notes = append(r.notes, GroupsNote(grouping, "share "+Listed(Quoted(names))))
	return grouping
}

// GroupsNote says that the rows that do something are kept together.
func GroupsNote(grouping []int, do string) string {
	count := len(groups.Members(grouping, data.Span(0, len(grouping))))
	return fmt.Sprintf("rows that %s are kept in one split (%s)", do, quantity.Count(count, "group"))
}
