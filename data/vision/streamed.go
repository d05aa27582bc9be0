package vision

import (
	"context"
	"io"
	"os"

	"github.com/curbench-go/curbench/internal/codec/imagefile"
)

// streamedSet returns the set with files in place of its images.
func (r *fileReader) streamedSet(files []*imageFile) *Set {
	set := *r.set
	set.Images = nil
	set.Pretrained = &Sizing{FromFiles: true}
	for _, file := range files {
		set.files = append(set.files, file.streamed)
	}
	return &set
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
	file.streamed = surveyedFile{path: file.path, changed: info.ModTime()}
	err = imagefile.WithFile(file.path, func(content *io.SectionReader) (err error) {
		file.streamed.sum, plain, err = imagefile.Survey(content)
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
		if _, known := memo.depths[file.streamed.sum]; !known {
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
			memo.depths[file.streamed.sum] = depths[i]
		}
	}
	if len(memo.depths) > before {
		memo.save()
	}

	for _, file := range files {
		depth := memo.depths[file.streamed.sum]
		if depth.Span != nil {
			file.span = depth.Span
			file.unscaled = depth.Unscaled && r.set.scale == nil
			file.streamed.scale = r.set.scale
		}
	}
	return nil
}
