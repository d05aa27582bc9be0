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

	"github.com/curbench-go/curbench/metric"
)

// Domain is a kind of input.
type Domain string

// The domains.
const (
	Vision Domain = "vision"
	Text   Domain = "text"
	Graph  Domain = "graph"
	// Tabular is rows of numbers and categories, and embeddings.
	Tabular Domain = "tabular"
)

// Domains lists the domains in the paper's order, and then the one that it lacks.
func Domains() []Domain { return []Domain{Vision, Text, Graph, Tabular} }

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
	Domain() Domain
	Len() int
	// Digest writes all that training sees of the examples, to be hashed.
	Digest(w io.Writer)
}

// Portable is examples whose net can predict on others.
type Portable interface {
	// Form returns what a net that is trained on these examples expects of others. It is saved as JSON.
	Form() any
	// Conform returns the examples in a form that was saved, or says why they cannot take it.
	Conform(form []byte) (Examples, error)
}

// Fitter is examples with statistics that must be measured on the training split alone.
type Fitter interface {
	// Fit returns a copy with the statistics of some rows, or nil if they are given.
	Fit(rows []int) Examples
}

// Augmenter is examples whose augmentation can be chosen.
type Augmenter interface {
	// Augmented returns a copy with another Options.Augment.
	Augmented(augmentation string) Examples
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
	// Repeats, unless nil, says for each of the batch's rows how often the epoch has listed it before.
	// Each count gives other changes.
	Repeats []int
	// Images has an effect on vision data only.
	Images ImageTransform
	// Share, if not nil, spreads n pieces of the loading over threads.
	Share func(n int, body func(lo, hi int))
}

// ImageTransform changes square RGB images in place. Their pixels are stored line by line, with the
// channels last. Any function may be nil, and the first two may be called for several images at once.
type ImageTransform struct {
	// Raw comes before the crop and the flip. It draws from stream alone.
	Raw func(pixels []uint8, side int, stream *rand.Rand)
	// Normalized comes after them.
	Normalized func(pixels []float32, side int)
	// Batch comes last, and is given all of the batch's images.
	Batch func(images [][]float32)
}

// Dataset is labelled examples, before a seed splits them.
type Dataset struct {
	Examples Examples
	Labels   []int // of each row
	Classes  []string
	// Truth, unless nil, has each row's true label or Unknown, where the Labels have real mistakes. Scores are
	// taken on it, and it answers simulated reviews. Nothing else sees it.
	Truth []int
	// ID returns a row's id in the source files. If nil, that is the row's number.
	ID func(row int) string

	// Train, Valid and Test list rows. Where Valid is nil it is cut from Train, at 9:1, or together with
	// a Test that is nil too, at 8:1:1, and for Own data class by class. With Valid and no Test, the
	// reported score is that on Valid.
	Train, Valid, Test []int
	// More lists further sets that are scored, by name.
	More map[string][]int
	// Groups, unless nil, has a number for each row, from 0 to below the number of rows. No split, fold or
	// judge parts the rows that share one. Load joins them with the Copies.
	Groups []int
	// Copies, unless nil, gives each row the first with the same content. Load finds them in Own data.
	Copies []int
	// Times, unless nil, orders the rows. Load then cuts the splits that are not given from the latest.
	Times []float64
	// Withheld lists, in ascending order, the rows that no Split has because they would lift a score: those of Train
	// and Valid that share a group with a later split, or do not come before it. Load sets it.
	Withheld []int

	Metric metric.Metric
	Status Status
	// Notes say how the files were understood, and Warnings what was left out or is amiss.
	Notes, Warnings []string
	// Origin is nil unless the user's files can be copied with other labels.
	Origin Origin

	// grouped says that the Groups were given, or change how a seed cuts the splits.
	grouped bool
	// whyWithheld are those of the Warnings that are about the Withheld.
	whyWithheld []string
	// strays, unless nil, takes the place of Copies that cannot be kept in one split, since they run across the Groups.
	strays []int
	// source is nil unless the dataset was loaded from one. asRead is then its examples before any
	// option changed their form.
	source *Source
	asRead Examples
	// humanLabels, by row, are those of the kind that WithLabelsFor read.
	humanKind   string
	humanLabels []int
}

// Origin is the files that a dataset was read from.
type Origin interface {
	// Ending is that of a copy's name, such as ".csv". It is empty if the copy is a folder.
	Ending() string
	// Copy writes the files again, at a path where nothing is yet. changes gives some rows another
	// class, by its name, or "" to leave them out.
	Copy(ctx context.Context, target string, changes map[int]string) error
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
	if d.Status == Own { // a run's folder holds these names too, and users change them
		_, _ = fmt.Fprintf(h, "%q\n", d.Classes)
		for row := range d.Labels {
			_, _ = fmt.Fprintln(h, d.RowID(row))
		}
	}
	if d.Truth != nil {
		_, _ = fmt.Fprintln(h, "truth", d.Truth)
	}
	if d.grouped {
		_, _ = fmt.Fprintln(h, "copies", d.Groups)
	}
	if d.Withheld != nil || d.strays != nil {
		_, _ = fmt.Fprintln(h, "withheld", d.Withheld, d.strays)
	}
	return hex.EncodeToString(h.Sum(nil))
}

func (d *Dataset) check() error {
	outside := func(limit int) func(int) bool { return func(i int) bool { return i < 0 || i >= limit } }
	switch {
	case d.Examples == nil:
		return errors.New("it has no examples")
	case d.Examples.Len() != len(d.Labels):
		return fmt.Errorf("it has %d examples and %d labels", d.Examples.Len(), len(d.Labels))
	case d.Groups != nil && len(d.Groups) != len(d.Labels):
		return fmt.Errorf("it has %d examples, and groups for %d", len(d.Labels), len(d.Groups))
	case slices.ContainsFunc(d.Groups, outside(len(d.Labels))):
		return fmt.Errorf("a group's number is not from 0 to %d", len(d.Labels)-1)
	case d.Times != nil && len(d.Times) != len(d.Labels):
		return fmt.Errorf("it has %d examples, and times for %d", len(d.Labels), len(d.Times))
	case d.Truth != nil && len(d.Truth) != len(d.Labels):
		return fmt.Errorf("it has %d examples, and true labels for %d", len(d.Labels), len(d.Truth))
	case slices.ContainsFunc(d.Truth, func(class int) bool { return class != Unknown && outside(len(d.Classes))(class) }):
		return fmt.Errorf("a true label is not one of its %d classes", len(d.Classes))
	case len(d.Classes) < 2:
		return fmt.Errorf("it needs at least 2 classes, and has %d", len(d.Classes))
	case slices.ContainsFunc(d.Labels, outside(len(d.Classes))):
		return fmt.Errorf("a label is not one of its %d classes", len(d.Classes))
	case slices.ContainsFunc(slices.Concat(d.Train, d.Valid, d.Test), outside(len(d.Labels))):
		return fmt.Errorf("a split lists a row beyond its %d examples", len(d.Labels))
	}
	return nil
}

// Sizes counts the examples of each split.
type Sizes struct {
	Train int `json:"train"`
	Valid int `json:"valid"`
	Test  int `json:"test"`
}

// Span returns the rows from…to − 1.
func Span(from, to int) []int {
	rows := make([]int, to-from)
	for i := range rows {
		rows[i] = from + i
	}
	return rows
}
