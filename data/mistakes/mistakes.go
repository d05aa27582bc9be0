// Package mistakes registers the datasets whose training labels have real mistakes, made by crowdworkers or by
// rules, and whose true labels are known. Each is made into tables, and those are read as a user's are.
package mistakes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/curbench-go/curbench/data"
	_ "github.com/curbench-go/curbench/data/tabular" // it reads the tables of numbers
	_ "github.com/curbench-go/curbench/data/text"    // and this those of texts
	"github.com/curbench-go/curbench/metric"
)

type set struct {
	name   string
	domain data.Domain
	// labelledBy ends the sentence "its training labels come from".
	labelledBy string
	// rows counts the training table. sizes are those of a run, which leaves out the copies of test examples.
	rows    int
	sizes   data.Sizes
	classes int

	// folder is OWNER/REPOSITORY/PATH on GitHub, and has the originals at the commit.
	folder, commit string
	originals      []original
	// derive is given the originals' contents, in their order.
	derive func(contents [][]byte) (tables, error)
}

type original struct {
	name, sha256 string
	// personal says that it holds the ids of people's accounts, so that a download of it is not kept.
	personal bool
}

// tables have a header, and in each row an id first and a label last. truth has no other column.
type tables struct {
	train, test, truth [][]string
	// from is the folder or zip that had them, if any.
	from string
}

func init() {
	for _, s := range sets {
		data.RegisterYielding(data.Source{
			Name: s.name, Domain: s.domain, Metric: metric.Accuracy, Sizes: s.sizes, Classes: s.classes,
			Status: data.Own, // so it is split, and gets intervals, as the same tables at a path do
			Read:   s.read,
		})
	}
}

func (s set) read(ctx context.Context, store data.Store) (*data.Dataset, error) {
	t, err := s.find(ctx, store)
	if err != nil {
		return nil, err
	}
	d, err := t.read(ctx, s.domain)
	if err == nil {
		d.Truth, err = t.trueLabels(d)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot use the copy of %s in %s: %w", s.name, cmp.Or(t.from, store.Dir), err)
	}
	d.Notes = []string{fmt.Sprintf("the public dataset %s, whose training labels come from %s", s.name, s.labelledBy)}
	if len(d.Train) != s.rows || len(d.Test) != s.sizes.Test || len(d.Classes) != s.classes {
		d.Warnings = append(d.Warnings, fmt.Sprintf("the copy of %s in %s does not have the sizes of the public one",
			s.name, t.from))
	}
	return d, nil
}

// read goes through files, since the readers take paths, and the data folder may be read-only.
func (t tables) read(ctx context.Context, domain data.Domain) (*data.Dataset, error) {
	dir, err := os.MkdirTemp("", "curbench-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	if err := t.Copy(ctx, dir, nil); err != nil {
		return nil, err
	}
	d, err := data.Read(ctx, domain, data.Request{Path: dir})
	if err != nil {
		return nil, err
	}
	if len(d.Labels) != len(t.train)+len(t.test)-2 {
		return nil, errors.New("some of its rows have no label")
	}
	d.Origin = t // the files do not last
	return d, nil
}

// trueLabels takes those of the test rows as they are.
func (t tables) trueLabels(d *data.Dataset) ([]int, error) {
	byID := map[string]string{}
	for _, row := range t.truth {
		byID[row[0]] = row[len(row)-1]
	}
	truth := slices.Clone(d.Labels)
	for _, row := range d.Train {
		if truth[row] = slices.Index(d.Classes, byID[d.RowID(row)]); truth[row] < 0 {
			return nil, fmt.Errorf("its table of true labels gives %.80q none of the classes", d.RowID(row))
		}
	}
	return truth, nil
}
