// Package data holds what is common to all datasets: their names, the splits, and the noise and
// imbalance settings. The packages below it read the datasets of each domain, and register them here.
package data

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/curbench-go/curbench/internal/registry"
	"github.com/curbench-go/curbench/metric"
)

// Domain is a kind of input.
type Domain string

// The domains.
const (
	Vision Domain = "vision"
	Text   Domain = "text"
	Graph  Domain = "graph"
)

// Domains lists the domains in the paper's order.
func Domains() []Domain { return []Domain{Vision, Text, Graph} }

// Status says whether results on a dataset can be compared with the paper's.
type Status string

// The statuses.
const (
	Official  Status = "official"
	Partial   Status = "partial" // a copy whose sizes are not the official ones
	Generated Status = "generated"
	Own       Status = "own"
)

// Examples is the inputs of a dataset, in the form of its domain. They are addressed by row.
type Examples interface {
	// Digest writes all that training sees of the examples, to be hashed.
	Digest(w io.Writer)
}

// Inputs is examples in the form that a net reads.
type Inputs interface{ NewBatch() Batch }

// Batch holds the inputs of some examples on the host. Only its net looks inside.
type Batch interface {
	// Load replaces the content with the given rows.
	Load(rows []int, view View)
}

// View says how a batch presents its examples.
type View struct {
	// Augment turns the random changes of training on. Key and an example's row fix them.
	Augment bool
	Key     uint64
	// Images has an effect on vision data only.
	Images ImageTransform
}

// ImageTransform changes square RGB images in place. Their pixels are stored line by line, with the
// channels last. Either function may be nil, and each may be called for several images at once.
type ImageTransform struct {
	// Raw comes before the crop and the flip. It draws from stream alone.
	Raw func(pixels []uint8, side int, stream *rand.Rand)
	// Normalized comes last.
	Normalized func(pixels []float32, side int)
}

// Dataset is labelled examples, before a seed splits them.
type Dataset struct {
	Examples Examples
	Labels   []int // of each row
	Classes  []string
	// ID returns a row's id in the source files. If nil, that is the row's number.
	ID func(row int) string

	// Train, Valid and Test list rows. Where Valid is nil it is cut from Train, at 9:1, or together with
	// a Test that is nil too, at 8:1:1. With Valid and no Test, the reported score is that on Valid.
	Train, Valid, Test []int
	// More lists further sets that are scored, by name.
	More map[string][]int

	Metric   metric.Metric
	Status   Status
	Warnings []string
}

// RowID returns the id of a row.
func (d *Dataset) RowID(row int) string {
	if d.ID == nil {
		return strconv.Itoa(row)
	}
	return d.ID(row)
}

// Hash identifies the content, whatever files it came from.
func (d *Dataset) Hash() string {
	h := sha256.New()
	d.Examples.Digest(h)
	_, _ = fmt.Fprintln(h, d.Labels, len(d.Classes), d.Train, d.Valid, d.Test, d.More, d.Metric)
	return hex.EncodeToString(h.Sum(nil))
}

func (d *Dataset) check() error {
	outside := func(limit int) func(int) bool { return func(i int) bool { return i < 0 || i >= limit } }
	switch {
	case d.Examples == nil:
		return errors.New("it has no examples")
	case len(d.Classes) < 2:
		return fmt.Errorf("it needs at least 2 classes, and has %d", len(d.Classes))
	case slices.ContainsFunc(d.Labels, outside(len(d.Classes))):
		return fmt.Errorf("a label is not one of its %d classes", len(d.Classes))
	case slices.ContainsFunc(slices.Concat(d.Train, d.Valid, d.Test), outside(len(d.Labels))):
		return fmt.Errorf("a split lists a row beyond its %d examples", len(d.Labels))
	case !slices.Contains(metric.All(), d.Metric):
		return fmt.Errorf("its metric %q is none of %v", d.Metric, metric.All())
	}
	return nil
}

// Sizes counts the examples of each split.
type Sizes struct {
	Train int `json:"train"`
	Valid int `json:"valid"`
	Test  int `json:"test"`
}

// Source is a dataset with a name.
type Source struct {
	Name    string
	Aliases []string
	Domain  Domain
	Metric  metric.Metric
	// Status is that of a copy with the Sizes and number of Classes below. Its default is Own.
	Status  Status
	Sizes   Sizes
	Classes int
	// Read loads the examples. The dataset's Metric and Status default to the source's.
	Read func(ctx context.Context, store Store) (*Dataset, error)
}

// Store says where files are kept, and whether missing ones may be downloaded.
type Store struct {
	Dir     string
	Offline bool
	// Progress, if not nil, hears of long transfers. total is negative if unknown.
	Progress func(task string, done, total int64)
}

var sources = registry.Registry[*Source]{Kind: "dataset"}

// Register adds a dataset. It panics if the name is taken.
func Register(source Source) {
	if source.Status == "" {
		source.Status = Own
	}
	sources.Add(&source, source.Name, source.Aliases...)
}

// Sources lists the datasets by domain and size.
func Sources() []*Source {
	all := sources.All()
	slices.SortStableFunc(all, func(a, b *Source) int {
		if a.Domain != b.Domain {
			return slices.Index(Domains(), a.Domain) - slices.Index(Domains(), b.Domain)
		}
		return a.Sizes.Train - b.Sizes.Train
	})
	return all
}

// Load reads and checks the dataset.
func (s *Source) Load(ctx context.Context, store Store) (*Dataset, error) {
	d, err := s.Read(ctx, store)
	if err != nil {
		return nil, err
	}
	if d.Metric == "" {
		d.Metric = s.Metric
	}
	if err := d.check(); err != nil {
		return nil, fmt.Errorf("cannot use the dataset %s: %w", s.Name, err)
	}
	if d.Status == "" {
		d.Status = s.Status
	}
	if d.Status == Official && (d.Sizes() != s.Sizes || len(d.Classes) != s.Classes) {
		d.Status = Partial
	}
	if d.Status == Partial {
		d.Warnings = append(d.Warnings, "this copy of "+s.Name+" does not have the official sizes, so its scores are not comparable with the paper's")
	}
	return d, nil
}

// Span returns the rows from…to − 1.
func Span(from, to int) []int {
	rows := make([]int, to-from)
	for i := range rows {
		rows[i] = from + i
	}
	return rows
}
