package vision

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/reader/archive"
	"github.com/curbench-go/curbench/internal/reader/userfiles"
)

func init() {
	data.RegisterFormat(data.Format{
		Domain: data.Vision, Holds: holdsImages, Claims: listsImages, Read: readOwn, ReadsRows: true,
	})
}

func isImage(name string) bool {
	return slices.Contains([]string{".png", ".jpg", ".jpeg", ".jfif", ".webp", ".bmp", ".gif", ".tif", ".tiff"}, strings.ToLower(filepath.Ext(name)))
}

func holdsImages(path string) bool {
	info, err := os.Stat(path)
	return err == nil && (info.IsDir() || isImage(path) || isListing(path) || idxImages.MatchString(filepath.Base(path)))
}

func readOwn(ctx context.Context, request data.Request) (d *data.Dataset, err error) {
	r := &fileReader{Request: request}
	r.set = &Set{Side: 32, Crop: true, Flip: true}
	r.streams = request.Streamed
	if !r.streams {
		r.set.Side = cmp.Or(request.Options.ImageSize, r.set.Side)
	}
	if request.Form != nil {
		trained, err := parseForm(request.Form)
		if err != nil {
			return nil, err
		}
		r.set = trained.Set
		r.set.columns = trained.Columns
		r.asTrainedByFirst = !trained.Corrected
		r.streams = trained.Pretrained != nil && trained.Pretrained.FromFiles
	}
	augmentation := "crop-flip"
	switch {
	case request.Rows != nil:
		d, err = r.readListed(ctx)
	case readsTable(request):
		d, err = r.readTable(ctx)
	case len(idxAt(request.Path)) > 0:
		augmentation = "none"
		r.set.Crop, r.set.Flip = false, false
		d, err = readIDX(ctx, request, r.set)
	default:
		d, err = r.readFolder(ctx)
	}
	if err == nil && request.Form == nil && !r.streams {
		d.Notes = append(d.Notes, fmt.Sprintf("images of %d×%[1]d, with the augmentation %s",
			r.set.Side, cmp.Or(request.Options.Augment, augmentation)))
	}
	return d, err
}

// walker lists the images in a folder by their paths within it, and follows links.
type walker struct {
	*archive.Files
	images []string
	others userfiles.Tally
}

func (w *walker) walk(ctx context.Context, dir string) error {
	const deepest = 16
	if strings.Count(dir, "/") > deepest {
		return fmt.Errorf("%s lies more than %d folders deep; does a link lead back to its own folder?", w.Where(dir), deepest)
	}
	entries, err := os.ReadDir(w.Where(dir))
	for _, entry := range entries {
		name, kind := path.Join(dir, entry.Name()), entry.Type()
		if kind&fs.ModeSymlink != 0 {
			if info, err := os.Stat(w.Where(name)); err == nil {
				kind = info.Mode()
			}
		}
		switch hidden := userfiles.Hidden(entry.Name()); {
		case kind.IsDir() && !hidden:
			if err := w.walk(ctx, name); err != nil {
				return err
			}
		case kind.IsRegular() && isImage(name) && !hidden:
			w.images = append(w.images, name)
		default:
			w.others.Add(w.Where(name))
		}
	}
	return cmp.Or(err, ctx.Err())
}

// listImages returns the image at a path or those below it, and counts the other files.
func listImages(ctx context.Context, where string) (files []*imageFile, others userfiles.Tally, err error) {
	w := &walker{Files: archive.Folder(where)}
	if info, _ := os.Stat(where); info != nil && !info.IsDir() {
		w.Files = archive.Folder(filepath.Dir(where))
		w.images = []string{filepath.Base(where)}
	} else if err := w.walk(ctx, "."); err != nil {
		return nil, others, err
	}
	if len(w.images) == 0 {
		return nil, others, fmt.Errorf("%s holds no PNG, JPEG, WebP, BMP, GIF or TIFF image, "+
			"and no IDX file, table or TUDataset", where)
	}
	for _, name := range w.images {
		files = append(files, &imageFile{id: name, path: w.Where(name)})
	}
	return files, w.others, nil
}

func (r *fileReader) readFolder(ctx context.Context) (*data.Dataset, error) {
	files, others, err := listImages(ctx, r.Path)
	if err != nil {
		return nil, err
	}
	if userfiles.NeedsLabels(r.Request) {
		if files, err = r.place(files); err != nil {
			return nil, r.misplaced(err)
		}
		// Decoding takes long, so a wrong layout is told first.
		r.set.Images = make([][]byte, len(files))
		if _, err := r.label(files); err != nil {
			return nil, r.misplaced(err)
		}
	}
	if files, err = r.readAll(ctx, files); err != nil {
		return nil, err
	}

	d := &data.Dataset{Examples: r.set}
	if userfiles.NeedsLabels(r.Request) {
		if d, err = r.label(files); err != nil {
			return nil, fmt.Errorf("%s, without the images that cannot be read: %w", r.Path, err)
		}
		d.Origin = &classFolders{files: files, dataset: d}
	}
	if r.streams {
		d.Examples = r.streamedSet(files)
	}
	ids := make([]string, len(files))
	for row, file := range files {
		ids[row] = file.id
	}
	d.ID = func(row int) string { return ids[row] }
	d.Notes = append(d.Notes, r.notes...)
	d.Warnings = slices.Concat(d.Warnings, r.warnings, others.Warning("file", "besides the images"))
	return d, nil
}

// place takes each image's split and class from its folders, and drops those that have none.
func (r *fileReader) place(files []*imageFile) ([]*imageFile, error) {
	found, err := findLayout(treeOf(files))
	if err != nil {
		return nil, err
	}
	files, outside, err := found.place(files)
	r.notes = append(r.notes, found.notes()...)
	r.warnings = append(r.warnings, outside.Warning("image", "outside the class folders")...)
	return files, err
}

func (r *fileReader) misplaced(cause error) error {
	return fmt.Errorf("%s: %w; it needs a folder of images for each class, "+
		"or train, val and test folders of those", r.Path, cause)
}

func (r *fileReader) label(files []*imageFile) (*data.Dataset, error) {
	labels, splits := make([]string, len(files)), make([]string, len(files))
	for row, file := range files {
		labels[row], splits[row] = file.class, file.split
	}
	return userfiles.NewDataset(r.Request, r.set, labels, splits)
}
