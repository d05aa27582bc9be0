package vision

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/curbench-go/curbench/internal/codec/imagefile"
)

// surveyedFile is an image that is decoded whenever it is needed, so that memory does not grow with the
// number or the size of the images.
type surveyedFile struct {
	path    string
	sum     [sha256.Size]byte
	changed time.Time
	// scale, unless nil, is the values that are black and white if it has more than 8 bits.
	scale *imagefile.Range
}

// open lends the content to a function, unless it is no longer that which was hashed.
func (f *surveyedFile) open(use func(*io.SectionReader) error) error {
	info, err := os.Stat(f.path)
	if err != nil || !info.ModTime().Equal(f.changed) {
		return fmt.Errorf("%s has changed or gone since the data was read; start again", f.path)
	}
	if err := imagefile.WithFile(f.path, use); err != nil {
		return fmt.Errorf("%s: %w; repair or remove it, or leave it out with --skip-unreadable", f.path, err)
	}
	return nil
}

// Pixels returns an image as the small nets see it, so that instance noise is the same for all nets.
func (s *Set) Pixels(row int) (pixels []byte, err error) {
	if s.files == nil {
		return s.Images[row], nil
	}
	file := &s.files[row]
	err = file.open(func(content *io.SectionReader) error {
		small, err := imagefile.Read(context.Background(), content, s.Side, file.scale)
		pixels = small.Pixels
		return err
	})
	return pixels, err
}

// cut returns the part of an image that choose gives for its size.
func (s *Set) cut(row int, choose func(width, height int) imagefile.Cut) (pixels []byte, err error) {
	if s.files == nil {
		return choose(s.Side, s.Side).Of(s.Images[row], s.Side), nil
	}
	file := &s.files[row]
	err = file.open(func(content *io.SectionReader) (err error) {
		// The loop looks at its own context between batches.
		pixels, err = imagefile.ReadCut(context.Background(), content, file.scale, choose)
		return err
	})
	return pixels, err
}
