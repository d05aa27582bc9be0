package vision

import (
	"bufio"
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"image"
	"io"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/codec/imagefile"
	"github.com/curbench-go/curbench/internal/declare/limit"
	"github.com/curbench-go/curbench/internal/reader/archive"
	"github.com/curbench-go/curbench/internal/reader/userfiles"
)

// The files of MNIST and its kin are named like train-images-idx3-ubyte.gz.
var idxImages = regexp.MustCompile(`(?i)^(.*)images([-._])idx3([-._]ubyte)?(\.gz)?$`)

// idxAt lists the files of images at a path. Of a packed and an unpacked copy, it takes the second.
func idxAt(path string) (files []string) {
	if idxImages.MatchString(filepath.Base(path)) {
		return []string{path}
	}
	for _, dir := range []string{path, filepath.Join(path, "raw")} { // as torchvision leaves them
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			file := filepath.Join(dir, entry.Name())
			if idxImages.MatchString(entry.Name()) && !entry.IsDir() && !userfiles.Hidden(entry.Name()) &&
				!slices.Contains(files, strings.TrimSuffix(file, ".gz")) {
				files = append(files, file)
			}
		}
	}
	return files
}

func readIDX(ctx context.Context, request data.Request, set *Set) (*data.Dataset, error) {
	files, d := idxAt(request.Path), &data.Dataset{Examples: set}
	splitOf := func(file string) string { return userfiles.SplitIn(filepath.Base(file)) }
	if len(files) == 1 {
		splitOf = func(string) string { return userfiles.Train }
	}
	order := []string{userfiles.Train, userfiles.Valid, userfiles.Test}
	slices.SortStableFunc(files, func(a, b string) int { return slices.Index(order, splitOf(a)) - slices.Index(order, splitOf(b)) })
	var ids, labels, splits []string
	for i, file := range files {
		split, first := splitOf(file), len(set.Images)
		if split == "" || i > 0 && split == splitOf(files[i-1]) {
			return nil, fmt.Errorf("%s is not the only file of its split, or is named for none; keep one dataset in a folder", file)
		}
		err := readRecords(file, 3, func(size []int, record []byte) error {
			grey := &image.Gray{Pix: record, Stride: size[2], Rect: image.Rect(0, 0, size[2], size[1])}
			number := len(set.Images) - first
			set.Images = append(set.Images, imagefile.Square(grey, set.Side))
			splits = append(splits, split)
			if number%1024 == 0 && request.Progress != nil {
				request.Progress("reading "+filepath.Base(file), int64(number), int64(size[0]))
			}
			ids = append(ids, strconv.Itoa(number))
			if i > 0 {
				ids[first+number] = split + ":" + ids[first+number]
			}
			return ctx.Err()
		})
		if err == nil && userfiles.NeedsLabels(request) {
			labels, err = appendLabels(labels, file, len(set.Images)-first)
		}
		if err != nil {
			return nil, err
		}
	}
	if userfiles.NeedsLabels(request) {
		var err error
		if d, err = userfiles.NewDataset(request, set, labels, splits); err != nil {
			return nil, fmt.Errorf("%s: %w", request.Path, err)
		}
	}
	d.ID = func(row int) string { return ids[row] }
	return d, nil
}

func appendLabels(labels []string, images string, count int) ([]string, error) {
	dir, name := filepath.Dir(images), idxImages.ReplaceAllString(filepath.Base(images), "${1}labels${2}idx1${3}")
	file := cmp.Or(archive.Locate(dir, "", name), archive.Locate(dir, "", name+".gz"), filepath.Join(dir, name))
	err := readRecords(file, 1, func(size []int, record []byte) error {
		labels = append(labels, strconv.Itoa(int(record[0])))
		if size[0] != count {
			return fmt.Errorf("%s has %d labels for the %d images of %s", file, size[0], count, images)
		}
		return nil
	})
	return labels, err
}

// readRecords reads an IDX file of bytes: two zeros, the type 8, the number of dimensions, each one's size
// in four bytes with the highest first, and the values.
func readRecords(file string, dimensions int, each func(size []int, record []byte) error) error {
	info, err := os.Stat(file)
	if err != nil {
		return err
	}
	return archive.Folder(filepath.Dir(file)).Stream(filepath.Base(file), func(r io.Reader) error {
		r = bufio.NewReader(r)
		header, size, length := make([]uint32, 1+dimensions), make([]int, dimensions), 1.0
		if binary.Read(r, binary.BigEndian, header) != nil || header[0] != 0x800+uint32(dimensions) ||
			slices.Contains(header, 0) {
			return fmt.Errorf("%s is not an IDX file of bytes in %d dimensions, or is empty", file, dimensions)
		}
		for i := range size {
			size[i] = int(header[1+i])
			if i > 0 {
				length *= float64(size[i])
			}
		}
		if length > limit.Pixels || slices.Max(append(size[1:], 0)) > imagefile.MaxSide {
			return fmt.Errorf("%s: the images have %v pixels, and the limit is %d in all and %d on a side",
				file, size[1:], limit.Pixels, imagefile.MaxSide)
		}
		// An image takes room however few pixels it comes with.
		if err := limit.CheckUnpacked(file, info.Size(), float64(size[0])*max(length, math.Pow(16, float64(dimensions-1)))); err != nil {
			return err
		}
		record := make([]byte, int(length))
		for i := range size[0] {
			if _, err := io.ReadFull(r, record); err != nil {
				return fmt.Errorf("%s is cut short: it ends in record %d of %d", file, i+1, size[0])
			}
			if err := each(size, record); err != nil {
				return err
			}
		}
		if n, _ := r.Read(record); n > 0 {
			return fmt.Errorf("%s goes on after the %d records that its header counts", file, size[0])
		}
		return nil
	})
}
