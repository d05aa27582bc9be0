package data

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/curbench-go/curbench/internal/declare/registry"
	"github.com/curbench-go/curbench/metric"
)

// Source is a dataset with a name, or at a path.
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
	// ReadWith, if not nil, takes the place of Read for a source whose reading depends on the options.
	ReadWith func(ctx context.Context, request Request) (*Dataset, error)
	// Unlisted keeps it out of lists and of hints.
	Unlisted bool
	// Confusions gives each class the one that asymmetric noise turns it into, or itself. It may be
	// nil, and so may Human.
	Confusions []int
	Human      *HumanLabels

	path     string
	format   *Format
	streamed bool
	verified bool
}

// Streamed returns a source of images as the pretrained nets of model.Find take it: files are not
// brought to a small size, but read when the net needs them. Any other source stays as it is.
func (s *Source) Streamed() *Source {
	if s.Domain != Vision {
		return s
	}
	other := *s
	other.streamed = true
	return &other
}

// Verified returns the source with Request.Verified set.
func (s *Source) Verified() *Source {
	other := *s
	other.verified = true
	return &other
}

// Path returns where the files of a source without a registered name lie.
func (s *Source) Path() string { return s.path }

// String returns what ParseName takes for the source.
func (s *Source) String() string { return cmp.Or(s.path, s.Name) }

// Store says where files are kept, and whether missing ones may be downloaded.
type Store struct {
	Dir     string
	Offline bool
	// CacheDir, unless empty, is where what saves time may be kept, such as a frozen net's features.
	CacheDir string
	// UnpackDir is where a zip is unpacked whose files are read by their paths.
	UnpackDir string
	// Progress, if not nil, hears of long transfers. total is negative if unknown.
	Progress func(task string, done, total int64)
}

var sources, unlisted = registry.Registry[*Source]{Kind: "dataset"}, registry.Registry[*Source]{Kind: "dataset"}

// Register adds a dataset. It panics if the name is taken.
func Register(source Source) {
	if source.Status == "" {
		source.Status = Own
	}
	if source.Unlisted {
		unlisted.Add(&source, source.Name, source.Aliases...)
	} else {
		sources.Add(&source, source.Name, source.Aliases...)
	}
}

// RegisterDataset gives a name to data that is in memory. It panics if the name is taken.
func RegisterDataset(name string, d *Dataset) {
	Register(Source{
		Name: name, Domain: d.Examples.Domain(), Classes: len(d.Classes), Metric: d.Metric,
		Read: func(context.Context, Store) (*Dataset, error) { return d, nil },
	})
}

func lookUp(name string) (*Source, error) {
	source, err := sources.Get(name)
	if other, missing := unlisted.Get(name); err != nil && missing == nil {
		return other, nil
	}
	return source, err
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
func (s *Source) Load(ctx context.Context, store Store, options Options) (d *Dataset, err error) {
	if options, err = s.Check(options); err != nil {
		return nil, err
	}
	request := Request{Store: store, Path: s.path, Options: options, Streamed: s.streamed, Verified: s.verified}
	switch {
	case s.format != nil:
		d, err = s.format.Read(ctx, request)
	case s.ReadWith != nil:
		d, err = s.ReadWith(ctx, request)
	default:
		d, err = s.Read(ctx, store)
	}
	if err != nil {
		return nil, err
	}
	d = new(*d) // Read may have given what it keeps
	d.source = s
	d.asRead = d.Examples
	d.Status = cmp.Or(d.Status, s.Status)
	d.Notes = slices.Clip(d.Notes)
	d.Warnings = slices.Clip(d.Warnings)
	if images, ok := d.Examples.(interface{ Resized(side int) Examples }); ok && s.streamed {
		d.Examples = images.Resized(options.ImageSize)
	}
	if images, ok := d.Examples.(Augmenter); ok && options.Augment != "" {
		d.Examples = images.Augmented(options.Augment)
	}
	if texts, ok := d.Examples.(interface{ Truncated(tokens int) Examples }); ok && options.MaxTokens != 0 {
		d.Examples = texts.Truncated(options.MaxTokens)
	}
	if err := d.check(); err != nil {
		return nil, fmt.Errorf("cannot use the dataset %s: %w", s, err)
	}
	s.chooseMetric(d, options)
	if !slices.Contains(metric.All(), d.Metric) {
		return nil, fmt.Errorf("cannot use the dataset %s: its metric %q is none of %v", s, d.Metric, metric.All())
	}
	if err := s.choosePositive(d, options); err != nil {
		return nil, err
	}
	if s.format != nil && len(d.Valid) > 0 && len(d.Test) == 0 { // a score on the set that picks the epoch is too high
		d.Valid, d.Test = nil, d.Valid
		d.Notes = append(d.Notes, "there are no test labels, so the validation split serves as the test set")
	}
	d.Withheld = nil
	if err := d.separateTimes(); err != nil {
		return nil, fmt.Errorf("cannot use the dataset %s: %w", s, err)
	}
	d.findGroups(s.format != nil && options.GroupColumn == "")
	d.separateGroups()
	if d.Status == Official && (d.Sizes() != s.Sizes || len(d.Classes) != s.Classes) {
		d.Status = Partial
	}
	if d.Status == Partial {
		d.Warnings = append(d.Warnings, "this copy of "+s.Name+" does not have the official sizes, so its scores are not comparable with the paper's")
	}
	return d, nil
}
