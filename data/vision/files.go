package vision

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/codec/imagefile"
	"github.com/curbench-go/curbench/internal/message/quantity"
	"github.com/curbench-go/curbench/internal/reader/userfiles"
)

// imageFile is one of a user's images.
type imageFile struct {
	id, path     string
	class, split string
	depth        int // how many names the id has after the class

	pixels []byte
	// span is that of the samples if they have more than 8 bits. With unscaled they have no agreed
	// white, and pixels waits for the set's range.
	span     *imagefile.Range
	unscaled bool
	// uncorrected says that a fault of the first release was kept, for a net that it trained.
	uncorrected bool
	failure     error

	// streamed is what is kept of it in place of pixels.
	streamed surveyedFile
}

// fileReader decodes a user's images into a Set.
type fileReader struct {
	data.Request
	set *Set
	// asTrainedByFirst is for predicting with a net that format 1's release trained.
	asTrainedByFirst bool
	// streams leaves the images in their files, for a pretrained net. The set then only counts them.
	streams bool

	notes, warnings []string
}

// readAll fills the set, and returns the files that are in it.
func (r *fileReader) readAll(ctx context.Context, files []*imageFile) ([]*imageFile, error) {
	read := r.shrinkEach
	if r.streams {
		read = r.surveyEach
	}
	if err := read(ctx, files); err != nil {
		return nil, err
	}
	if err := r.scaleDeep(ctx, files); err != nil {
		return nil, err
	}
	files, err := r.dropUnreadable(files)
	if err != nil {
		return nil, err
	}

	var uncorrected userfiles.Tally
	r.set.Images = make([][]byte, len(files))
	r.set.paths = make([]string, len(files))
	for i, file := range files {
		r.set.Images[i] = file.pixels
		r.set.paths[i] = file.path
		if file.uncorrected {
			uncorrected.Add(file.path)
		}
	}
	if count, first := uncorrected.Total(); count > 0 {
		r.warnings = append(r.warnings, fmt.Sprintf("an earlier version trained this run, so %s "+
			"stayed turned, inverted or pale, as in its training (first: %s); --rerun trains it anew",
			quantity.Count(count, "image"), first))
	}
	return files, nil
}

func (r *fileReader) shrinkEach(ctx context.Context, files []*imageFile) error {
	for i, pixels := range newImages(len(files), r.set.Side) {
		files[i].pixels = pixels
	}
	return r.decodeEach(ctx, "reading images", files)
}

// rescale has some files take the scale that the set has now.
func (r *fileReader) rescale(ctx context.Context, files []*imageFile) error {
	if !r.streams {
		return r.decodeEach(ctx, "scaling images", files)
	}
	for _, file := range files {
		file.streamed.scale = r.set.scale
	}
	return nil
}

func (r *fileReader) decodeEach(ctx context.Context, task string, files []*imageFile) error {
	return eachImage(ctx, r.Store, task, len(files), func(i int) {
		files[i].failure = imagefile.WithFile(files[i].path, func(content *io.SectionReader) error {
			return r.decode(ctx, files[i], content)
		})
	})
}

func (r *fileReader) decode(ctx context.Context, file *imageFile, content *io.SectionReader) error {
	p, err := imagefile.Read(ctx, content, r.set.Side, r.set.scale)
	if err != nil {
		return err
	}
	if r.asTrainedByFirst && p.Corrected {
		pixels, err := imagefile.ReadAsFirst(ctx, content, r.set.Side)
		if err == nil && !bytes.Equal(pixels, p.Pixels) {
			p.Pixels = pixels
			file.uncorrected = true
		}
	}
	copy(file.pixels, p.Pixels)
	file.span = p.Span
	file.unscaled = p.Pixels == nil
	return nil
}

// dropUnreadable skips the files that failed if the user said so, and else lists them in an error.
func (r *fileReader) dropUnreadable(files []*imageFile) (kept []*imageFile, err error) {
	var list strings.Builder
	var skipped userfiles.Tally
	for _, file := range files {
		if file.failure == nil {
			kept = append(kept, file)
			continue
		}
		cause := file.failure
		if pathError, ok := errors.AsType[*fs.PathError](cause); ok {
			cause = pathError.Err
		}
		line := fmt.Sprintf("%s: %v", file.path, cause)
		skipped.Add(line)
		list.WriteString("\n  " + line)
	}
	count, _ := skipped.Total()
	switch {
	case count == 0:
		return kept, nil
	case len(kept) == 0:
		return nil, fmt.Errorf("no image can be read:%s", &list)
	case r.Options.SkipUnreadable:
		r.warnings = append(r.warnings, skipped.Warning("image", "that cannot be read")...)
		return kept, nil
	}
	return nil, fmt.Errorf("%d of the %d images cannot be read:%s\n"+
		"repair or remove them, or leave them out with --skip-unreadable", count, len(files), &list)
}
