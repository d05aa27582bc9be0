// Package photos feeds images to pretrained nets. A file is decoded whenever a batch needs it, so that
// memory does not grow with the number or the size of the images.
package photos

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/codec/imagefile"
)

// File is an image that has been surveyed.
type File struct {
	Path    string
	Sum     [sha256.Size]byte
	Changed time.Time
	// Scale, unless nil, is the values that are black and white if it has more than 8 bits.
	Scale *imagefile.Range
}

// open lends the content to a function, unless it is no longer that which was hashed.
func (f *File) open(use func(*io.SectionReader) error) error {
	info, err := os.Stat(f.Path)
	if err != nil || !info.ModTime().Equal(f.Changed) {
		return fmt.Errorf("%s has changed or gone since the data was read; start again", f.Path)
	}
	if err := imagefile.WithFile(f.Path, use); err != nil {
		return fmt.Errorf("%s: %w; repair or remove it, or leave it out with --skip-unreadable", f.Path, err)
	}
	return nil
}

// Set is images in Files, or else Small square ones in memory. It serves as data.Examples.
type Set struct {
	Files     []File
	Small     [][]byte
	SmallSide int

	// Side is that of the net's input, or 0 for the net's own.
	Side       int
	Crop, Flip bool
	// Scale is that of the files that a net is trained on.
	Scale *imagefile.Range
}

// Domain implements data.Examples.
func (*Set) Domain() data.Domain { return data.Vision }

// Len implements data.Examples.
func (s *Set) Len() int { return len(s.Files) + len(s.Small) }

// Digest implements data.Examples.
func (s *Set) Digest(w io.Writer) {
	_, _ = fmt.Fprintln(w, "photos", s.Len(), s.SmallSide, s.Side, s.Crop, s.Flip, s.Scale)
	for row := range s.Len() {
		s.DigestRow(w, row)
	}
}

// DigestRow writes what an image shares with its copies.
func (s *Set) DigestRow(w io.Writer, row int) {
	if s.Files == nil {
		_, _ = w.Write(s.Small[row])
		return
	}
	_, _ = fmt.Fprintf(w, "%x %v\n", s.Files[row].Sum, s.Files[row].Scale)
}

// Pixels returns an image as the small nets see it, so that instance noise is the same for all nets.
func (s *Set) Pixels(row int) (pixels []byte, err error) {
	if s.Files == nil {
		return s.Small[row], nil
	}
	file := &s.Files[row]
	err = file.open(func(content *io.SectionReader) error {
		small, err := imagefile.Read(context.Background(), content, 32, file.Scale)
		pixels = small.Pixels
		return err
	})
	return pixels, err
}

// Resized returns a copy with another Side.
func (s *Set) Resized(side int) data.Examples {
	changed := *s
	changed.Side = side
	return &changed
}

// Augmented implements data.Augmenter.
func (s *Set) Augmented(augmentation string) data.Examples {
	changed := *s
	changed.Crop = augmentation != "none"
	changed.Flip = augmentation == "crop-flip"
	return &changed
}

// Sizing is how the images came to the net that was trained on them.
type Sizing struct {
	Side int `json:"side,omitempty"`
	// FromFiles is false if they were small. New images are then made as small first.
	FromFiles bool `json:"from_files"`
}

// form extends that of package vision, whose readers it instructs.
type form struct {
	SmallSide  int              `json:"side"`
	Scale      *imagefile.Range `json:"scale,omitempty"`
	Corrected  bool             `json:"corrected"`
	Pretrained *Sizing          `json:"pretrained"`
}

// Form implements data.Portable.
func (s *Set) Form() any {
	return form{s.SmallSide, s.Scale, true, &Sizing{Side: s.Side, FromFiles: s.Files != nil}}
}

// Conform implements data.Portable.
func (s *Set) Conform(saved []byte) (data.Examples, error) {
	var trained form
	if json.Unmarshal(saved, &trained) != nil || trained.Pretrained == nil {
		return nil, errors.New("the images were read for a pretrained net, and the run's net is not one")
	}
	return s.Resized(trained.Pretrained.Side), nil
}
