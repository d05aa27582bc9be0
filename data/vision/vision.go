// Package vision reads the image datasets, and augments and normalises images batch by batch.
package vision

import (
	"fmt"
	"image"
	"io"

	"gonum.org/v1/gonum/stat"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/codec/imagefile"
)

// Channels is the number of colours: red, green and blue.
const Channels = 3

// Set is square images of one size, or for a pretrained net files of any size. It serves as data.Examples
// and as data.Inputs.
type Set struct {
	// Images holds each image's bytes line by line, with the channels last. It is nil if they
	// stay in their files.
	Images [][]byte `json:"-"`
	Side   int      `json:"side"`
	// Mean and Std normalise each channel, after it is scaled to [0, 1]. If they are left zero, each run
	// measures them on its training split.
	Mean [Channels]float64 `json:"mean"`
	Std  [Channels]float64 `json:"std"`
	// Crop has training take a random crop after zero padding of an eighth of the side, and Flip has
	// it mirror half of the images.
	Crop bool `json:"crop"`
	Flip bool `json:"flip"`
	// Pretrained is nil unless the images are for a pretrained net.
	Pretrained *Sizing `json:"-"`

	// scale, unless nil, is the values that became black and white in files of more than 8 bits.
	scale     *imagefile.Range
	files     []surveyedFile
	paths     []string // by row, of a user's images
	processor *Processor
	columns   columns // of the table that listed the images, if one did
}

// Sizing is how images come to a pretrained net.
type Sizing struct {
	// Side is that of the net's input, or 0 for the net's own.
	Side int `json:"side,omitempty"`
	// FromFiles is false if they are small squares in memory. New images are then made as small first.
	FromFiles bool `json:"from_files"`
}

// Resized returns the images for a pretrained net, which scales them to a side of so many pixels, or
// with 0 to its own.
func (s *Set) Resized(side int) data.Examples {
	changed := *s
	changed.Pretrained = &Sizing{Side: side, FromFiles: s.files != nil}
	return &changed
}

// Digest implements data.Examples.
func (s *Set) Digest(w io.Writer) {
	if s.Pretrained != nil {
		_, _ = fmt.Fprintln(w, "photos", s.Len(), s.Side, s.Pretrained.Side, s.Crop, s.Flip, s.scale)
	} else {
		_, _ = fmt.Fprintln(w, s.Len(), s.Side, s.Mean, s.Std, s.Crop, s.Flip)
		if s.scale != nil { // a run's folder holds it too
			_, _ = fmt.Fprintln(w, *s.scale)
		}
	}
	for row := range s.Len() {
		s.DigestRow(w, row)
	}
}

// DigestRow writes what an image shares with its copies: its pixels, or the hash of its file.
func (s *Set) DigestRow(w io.Writer, row int) {
	if s.files == nil {
		_, _ = w.Write(s.Images[row])
		return
	}
	_, _ = fmt.Fprintf(w, "%x %v\n", s.files[row].sum, s.files[row].scale)
}

// NewSet brings images of any size and colour mode to a side of 32 or 64 pixels, to be cropped and flipped.
func NewSet(images []image.Image, side int) *Set {
	s := &Set{Side: side, Crop: true, Flip: true}
	for _, m := range images {
		s.Images = append(s.Images, imagefile.Square(m, side))
	}
	return s
}

// Domain implements data.Examples.
func (*Set) Domain() data.Domain { return data.Vision }

// Len implements data.Examples.
func (s *Set) Len() int { return len(s.Images) + len(s.files) }

// Augmented implements data.Augmenter.
func (s *Set) Augmented(augmentation string) data.Examples {
	changed := *s
	changed.Crop = augmentation != "none"
	changed.Flip = augmentation == "crop-flip"
	return &changed
}

// Fit implements data.Fitter.
func (s *Set) Fit(rows []int) data.Examples {
	if s.Std != [Channels]float64{} || s.Pretrained != nil {
		return nil
	}
	var counts [Channels][256]int64
	for _, row := range rows {
		for pixels := s.Images[row]; len(pixels) >= Channels; pixels = pixels[Channels:] {
			counts[0][pixels[0]]++
			counts[1][pixels[1]]++
			counts[2][pixels[2]]++
		}
	}
	fitted, levels, weights := *s, make([]float64, 256), make([]float64, 256)
	for c := range counts {
		for level, count := range counts[c] {
			levels[level], weights[level] = float64(level)/255, float64(count)
		}
		mean, std := stat.PopMeanStdDev(levels, weights)
		fitted.Mean[c], fitted.Std[c] = mean, std
		if !(std > 1e-6) {
			fitted.Std[c] = 1 // the channel is constant
		}
	}
	return &fitted
}
