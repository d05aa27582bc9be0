// Package describe is what each domain tells of its examples, so that the judge and the audit need
// not know the domains: fixed features, a surface by which to find copies, and previews.
package describe

import (
	"fmt"
	"io"
	"slices"
)

// Featured is examples with features that need no trained net and no label.
type Featured interface {
	// FixedFeatures takes its statistics from the given rows.
	FixedFeatures(rows []int) Features
}

// Comparable is examples among which near-copies can be found.
type Comparable interface {
	// Surface takes its statistics from the given rows.
	Surface(rows []int) Surface
}

// Surface is how examples look. A pretrained net's features would bring those together that only mean
// the same.
type Surface struct {
	// Digest writes the same bytes for a row and its exact copies. It is nil if copies cannot be told,
	// and Untold then says why.
	Digest func(w io.Writer, row int)
	Untold string

	// Load returns Width numbers for each row, one row after another.
	Width int
	Load  func(rows []int, each Each) ([]float32, error)
	// Radius is the distance within which two examples are near-copies. If it is 0 the data tells, and
	// MaxRadius, unless 0, is the most that it may say.
	Radius, MaxRadius float64
}

// Each calls a function for 0 to count − 1, on several threads, and returns the first error.
type Each func(count int, do func(i int) error) error

// SurfaceOf returns one whose numbers are features.
func SurfaceOf(features Features, digest func(w io.Writer, row int)) Surface {
	const piece = 32 // rows
	load := func(rows []int, each Each) ([]float32, error) {
		values := make([]float32, len(rows)*features.Width)
		return values, each((len(rows)+piece-1)/piece, func(i int) error {
			features.Fill(values[i*piece*features.Width:], features.Width, rows[i*piece:min((i+1)*piece, len(rows))])
			return nil
		})
	}
	return Surface{Digest: digest, Width: features.Width, Load: load}
}

// Previewer is examples, or the files that they came from, that can be shown on a page.
type Previewer interface {
	Previews(rows []int, each Each) ([]Preview, error)
}

// Preview shows one example. At most one of its fields is set.
type Preview struct {
	Texts   []string    `json:"texts,omitempty"`
	Cells   [][2]string `json:"cells,omitempty"` // a column's name, and its value
	Picture *Thumbnail  `json:"picture,omitempty"`
	Graph   *Drawing    `json:"graph,omitempty"`
}

// What is shown of a row among many others.
const (
	FewColumns    = 40
	FewCharacters = 120
)

// Shortened returns a preview that fits into a list.
func (p Preview) Shortened() Preview {
	const most = 2000 // characters
	p.Texts = slices.Clone(p.Texts)
	for i, text := range p.Texts {
		p.Texts[i] = Shorten(text, most)
	}
	return p.Cut(FewColumns, FewCharacters)
}

// Cut returns a preview with the first columns of a row, and the first characters of each.
func (p Preview) Cut(columns, characters int) Preview {
	whole := p.Cells
	p.Cells = slices.Clone(whole[:min(len(whole), columns)])
	for i, cell := range p.Cells {
		p.Cells[i][1] = Shorten(cell[1], characters)
		if len(cell[0]) > characters { // else all rows share it
			p.Cells[i][0] = Shorten(cell[0], characters)
		}
	}
	if len(whole) > columns {
		p.Cells = append(p.Cells, [2]string{"…", ""})
	}
	return p
}

// Pictured is examples that can be shown at their full size.
type Pictured interface {
	// Picture returns a file of a type that browsers show.
	Picture(row int) (content []byte, mediaType string, err error)
}

// Thumbnail is a square, which the page stretches back to the image's proportions.
type Thumbnail struct {
	URL    string `json:"url"`
	Width  int    `json:"width"`
	Height int    `json:"height"`
}

// Drawing is a graph's first nodes, which the page lays out.
type Drawing struct {
	Nodes int `json:"nodes"` // all that the graph has
	// Kinds has the first feature of each node that is drawn.
	Kinds []int32    `json:"kinds"`
	Edges [][2]int32 `json:"edges"`
}

// Shorten ends a text with an ellipsis after so many characters.
func Shorten(text string, most int) string {
	start := fmt.Sprintf("%.*s", most, text)
	if len(start) < len(text) {
		return start + "…"
	}
	return start
}
