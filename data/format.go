package data

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/curbench-go/curbench/internal/codec/table"
	"github.com/curbench-go/curbench/internal/message/usage"
)

// Format reads one domain's data from a user's own files.
type Format struct {
	Domain Domain
	// Holds reports whether a file or folder looks like its kind.
	Holds func(path string) bool
	// Claims, if not nil, reports whether a path is this format's by its content, whichever other Holds it.
	Claims func(path string, options Options) bool
	// Suits, if not nil, is for files that another domain can read too. It reports whether their content is
	// more like this domain's.
	Suits func(path string, options Options) bool
	Read  func(ctx context.Context, request Request) (*Dataset, error)
	// ReadsRows says that Read takes a Request with Rows.
	ReadsRows bool
}

// Request is what a Format is asked to read.
type Request struct {
	Store
	Path    string
	Options Options
	// Form, if not nil, is the saved Form of the examples that a net was trained on. The dataset is then for
	// that net to predict on, and needs only Examples and ID.
	Form []byte
	// Scoring, if not nil beside a Form, is the options that the net's own data was read with. The dataset
	// is then to be scored, and also needs Labels, with a class for each spelling, and the splits that the
	// files name.
	Scoring *Options
	// Rows, if not nil beside a Form, is read in place of a file, and Path is only a name for messages. EveryRow
	// keeps those without any value too.
	Rows     *table.Memory
	EveryRow bool
	// WriteBack says that the table will be written again with its predictions, and so needs no ids.
	WriteBack bool
	// Streamed has images left in their files, for a pretrained net. Verified has each decoded once
	// all the same, so that a damaged one shows before the training.
	Streamed, Verified bool
}

var formats []*Format

// RegisterFormat adds a format. Call it from an init function. Graphs are tried first, then texts, and
// images, which any folder may hold, last.
func RegisterFormat(format Format) {
	order := []Domain{Vision, Tabular, Text, Graph}
	formats = slices.Insert(formats, 0, &format)
	slices.SortStableFunc(formats, func(a, b *Format) int {
		return slices.Index(order, b.Domain) - slices.Index(order, a.Domain)
	})
}

// settingWords keeps a file's name from being taken for a setting.
var settingWords = strings.NewReplacer("-noise-", "_noise_", "-imbalance-", "_imbalance_")

func sourceAt(path string) (*Source, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	if format := formatOf(path, Options{}); format != nil {
		return &Source{
			Name:   settingWords.Replace(filepath.Base(absolute)),
			Domain: format.Domain,
			Status: Own,
			path:   path,
			format: format,
		}, nil
	}
	if err := table.CheckFormat(path); err != nil {
		return nil, err
	}
	return nil, usage.Errorf("%s is in no known format: give a CSV, TSV, JSON, JSON Lines, Parquet, .xlsx or .npz file, "+
		"a folder of those, of class folders with images or of IDX files, "+
		"or the folder or zip of graphs in TUDataset's or OGB's format", path)
}

func formatOf(path string, options Options) *Format {
	at := slices.IndexFunc(formats, func(f *Format) bool { return f.Claims != nil && f.Claims(path, options) })
	if at < 0 {
		at = slices.IndexFunc(formats, func(f *Format) bool { return f.Holds(path) })
	}
	if at < 0 {
		return nil
	}
	return formats[at]
}

// With returns the source that ParseName gave as the options have it: the columns that they name
// settle whether a table lists images.
func (s *Source) With(options Options) *Source {
	if s.format == nil || !options.namesColumns() {
		return s
	}
	other := *s
	other.format = cmp.Or(formatOf(s.path, options), s.format)
	other.Domain = other.format.Domain
	return &other
}

// As returns the source as data of a domain if it can be read as that, and otherwise as it is. Only a
// table has two readings: as Text or Vision, which ParseName gives, and as Tabular.
func (s *Source) As(domain Domain) *Source {
	if s.format == nil || s.Domain != Text && s.Domain != Vision || domain != Tabular {
		return s
	}
	for _, format := range formats {
		if format.Domain == domain && format.Holds(s.path) {
			other := *s
			other.Domain = domain
			other.format = format
			return &other
		}
	}
	return s
}

// Suits reports whether the source's content is like its domain's. A table's is not if it is better read As
// Tabular.
func (s *Source) Suits(options Options) bool {
	return s.format == nil || s.format.Suits == nil || s.format.Suits(s.path, options)
}

// Read hands a request to the domain's format that holds its path or rows. With a Form the examples
// are to predict on or, with Scoring, to score. Without one they are labelled, and as a Source's Read
// gives them: Load has yet to check them, and to find their copies.
func Read(ctx context.Context, domain Domain, request Request) (*Dataset, error) {
	if request.Rows != nil {
		at := slices.IndexFunc(formats, func(f *Format) bool { return f.Domain == domain && f.ReadsRows })
		if at < 0 {
			return nil, usage.Errorf("the run's net reads %s data, which rows cannot hold; predict on a path", domain)
		}
		return formats[at].Read(ctx, request)
	}
	if _, err := os.Stat(request.Path); err != nil {
		return nil, usage.Errorf("cannot read the data: %w", err)
	}
	for _, format := range formats {
		if format.Domain == domain && format.Holds(request.Path) {
			return format.Read(ctx, request)
		}
	}
	if err := table.CheckFormat(request.Path); err != nil {
		return nil, err
	}
	return nil, usage.Errorf("the run's net reads %s data, and %s is in no format of that", domain, request.Path)
}
