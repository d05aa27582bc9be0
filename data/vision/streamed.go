package vision

import (
	"context"
	"io"
	"os"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/codec/imagefile"
	"github.com/curbench-go/curbench/internal/formats/photos"
)

// Resized returns the images for a pretrained net, which scales them to a side of so many pixels, or
// with 0 to its own.
func (s *Set) Resized(side int) data.Examples {
	return &photos.Set{Small: s.Images, SmallSide: s.Side, Side: side, Crop: s.Crop, Flip: s.Flip, Scale: s.scale}
}

// photosOf returns the set with files in place of its images.
func (r *fileReader) photosOf(files []*imageFile) *photos.Set {
	set := r.set.Resized(0).(*photos.Set)
	set.Small = nil
	for _, file := range files {
		set.Files = append(set.Files, file.streamed)
	}
	return set
}

// surveyEach hashes the files, and decodes only those about which that leaves a doubt. A file may be
// damaged within, so all are in doubt if the unreadable ones must be known beforehand.
func (r *fileReader) surveyEach(ctx context.Context, files []*imageFile) error {
	plain := make([]bool, len(files))
	err := eachImage(ctx, r.Store, "reading images", len(files), func(i int) {
		plain[i], files[i].failure = survey(files[i])
	})
	if err != nil {
		return err
	}
	var doubtful []*imageFile
	for i, file := range files {
		if file.failure == nil && (!plain[i] || r.Options.SkipUnreadable || r.Verified) {
			doubtful = append(doubtful, file)
		}
	}
	return r.probeEach(ctx, doubtful)
}

func survey(file *imageFile) (plain bool, err error) {
	info, err := os.Stat(file.path)
	if err != nil {
		return false, err
	}
	file.streamed = photos.File{Path: file.path, Changed: info.ModTime()}
	err = imagefile.WithFile(file.path, func(content *io.SectionReader) (err error) {
		file.streamed.Sum, plain, err = imagefile.Survey(content)
		return err
	})
	return plain, err
}

// probeEach decodes the files that an earlier command has not.
func (r *fileReader) probeEach(ctx context.Context, files []*imageFile) error {
	if len(files) == 0 {
		return nil
	}
	memo := openMemo(r.CacheDir, r.Path)
	var unknown []*imageFile
	for _, file := range files {
		if _, known := memo.depths[file.streamed.Sum]; !known {
			unknown = append(unknown, file)
		}
	}
	depths := make([]imagefile.Depth, len(unknown))
	err := eachImage(ctx, r.Store, "checking images", len(unknown), func(i int) {
		unknown[i].failure = imagefile.WithFile(unknown[i].path, func(content *io.SectionReader) (err error) {
			depths[i], err = imagefile.Probe(ctx, content)
			return err
		})
	})
	if err != nil {
		return err
	}
	before := len(memo.depths)
	for i, file := range unknown {
		if file.failure == nil {
			memo.depths[file.streamed.Sum] = depths[i]
		}
	}
	if len(memo.depths) > before {
		memo.save()
	}

	for _, file := range files {
		depth := memo.depths[file.streamed.Sum]
		if depth.Span != nil {
			file.span = depth.Span
			file.unscaled = depth.Unscaled && r.set.scale == nil
			file.streamed.Scale = r.set.scale
		}
	}
	return nil
}
