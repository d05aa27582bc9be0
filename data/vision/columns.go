package vision

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/codec/table"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/internal/reader/userfiles"
	"github.com/curbench-go/curbench/internal/reader/usertable"
)

// columns are those of a table of images. Empty ones are yet to be found.
type columns struct {
	Image string `json:"image_column"`
	Label string `json:"label_column"`
}

// mayNameFiles matches the columns in which a name without an ending is looked for.
var mayNameFiles = regexp.MustCompile(`image|img|photo|pic|file|path|name|id$|^\d+$`).MatchString

var isSubmission = regexp.MustCompile(`(?i)sample.?submission`).MatchString

// fewColumns is the most that a table has which only lists images.
const fewColumns = 4

// listing is the first rows of a table that may list images.
type listing struct {
	header  []string
	rows    [][]string
	ignored []string
	finder  *finder
}

// readListing returns what it could read. A fault in the file shows when it is read in earnest.
func readListing(path string, given data.Options, mostFolders int) *listing {
	const mostBytes, mostColumns = 16 << 10, 1000
	l := &listing{finder: newFinder(path, mostFolders)}
	t, err := openTable(path, table.Options{NoHeader: given.NoHeader, Encoding: given.Encoding})
	if err != nil {
		return l
	}
	defer t.Close()
	l.header = t.Header[:min(len(t.Header), mostColumns)]
	l.ignored = usertable.Columns{Ignored: given.IgnoreColumns}.In(t.Header).Ignored
	l.rows, _ = t.Sample(data.Span(0, len(l.header)), mostBytes)
	return l
}

// openTable passes over a title, and takes a first row that names an image for data.
func openTable(path string, options table.Options) (*table.File, error) {
	hasLabel := func(names []string) bool {
		return len(names) > 1 && slices.ContainsFunc(names, usertable.IsUsual) && !slices.ContainsFunc(names, isImage)
	}
	t, err := table.Open(path, options, hasLabel)
	if err != nil || t.Separator == 0 || !slices.ContainsFunc(t.Header, isImage) {
		return t, err
	}
	t.Close()
	options.NoHeader = true
	return table.Open(path, options)
}

// mostly reports whether most of a column's values are distinct, and pass a test.
func (l *listing) mostly(name string, test func(cell string) bool) bool {
	column := slices.Index(l.header, name)
	distinct, filled := map[string]bool{}, 0
	for _, row := range l.rows {
		if row[column] != "" {
			distinct[row[column]] = true
			filled++
		}
	}
	passed := 0
	for cell := range distinct {
		if test(cell) {
			passed++
		}
	}
	const mostRepeats = 10 // of an image, such as one for each rater
	return 2*passed > len(distinct) && mostRepeats*len(distinct) >= filled
}

// isMeasured reports whether a column without a name, among several, has values that repeat. Ages or hours would
// otherwise be taken for the photos 25.jpg and 40.jpg of some other dataset nearby.
func (l *listing) isMeasured(name string) bool {
	if !usertable.IsPosition(name) || len(l.header) <= fewColumns {
		return false
	}
	column := slices.Index(l.header, name)
	distinct := map[string]bool{}
	for _, row := range l.rows {
		distinct[row[column]] = true
	}
	return len(distinct) < len(l.rows)
}

func (l *listing) exists(cell string) bool {
	_, err := l.finder.find(cell)
	return !errors.Is(err, fs.ErrNotExist)
}

// imageColumns lists those whose cells name images that are there or, if there are none, that end as
// images do.
func (l *listing) imageColumns() (names []string, there bool) {
	var absent []string
	for _, name := range l.header {
		endings := l.mostly(name, isImage)
		switch {
		case slices.Contains(l.ignored, name):
		case (endings || mayNameFiles(name) && !l.isMeasured(name)) && l.mostly(name, l.exists):
			names = append(names, name)
		case endings:
			absent = append(absent, name)
		}
	}
	if names == nil {
		return absent, false
	}
	return names, true
}

// imageColumn returns the one column of images. Of several, such as an id and a path or an image and
// its mask, the one that is named for images wins, and then the one with endings.
func (l *listing) imageColumn(label string) (string, error) {
	names, _ := l.imageColumns()
	names = slices.DeleteFunc(names, func(name string) bool { return name == label })
	for _, test := range []func(string) bool{mentionsImages, func(name string) bool { return l.mostly(name, isImage) }} {
		if best := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !test(name) }); len(best) > 0 {
			names = best
		}
	}
	switch len(names) {
	case 0:
		return "", usage.Errorf("none of the columns %s names images that lie beside the table; "+
			"name it with --image-column", usertable.Listed(usertable.Quoted(l.header)))
	case 1:
		return names[0], nil
	}
	return "", usage.Errorf("each of the columns %q could be the images; name it with --image-column", names)
}

// listsImages tells a table of images from others, and from a folder of classes with a table beside it.
func listsImages(path string, given data.Options) bool {
	const glance = 64 // folders; every table that is given by its path pays for them
	first := listings.FirstFile(path)
	if first == "" || len(given.TextColumns) > 0 || given.ImageColumn != "" {
		return first != "" && given.ImageColumn != ""
	}
	l := readListing(first, given, glance)
	// A table with many columns is likely one of the images' features, and so is one with several
	// whose files are absent.
	const many = 16
	isText := func(name string) bool {
		return slices.Contains(usertable.TextNames, name) && !slices.Contains(l.ignored, name) && !l.mostly(name, isImage)
	}
	if (len(l.header) > many || slices.ContainsFunc(l.header, isText)) && listings.Holds(path) {
		return false
	}
	names, there := l.imageColumns()
	if len(names) == 0 || !there && len(l.header) > fewColumns {
		return false
	}
	return first == path || !l.followsFolders(path, names[0], given.LabelColumn)
}

// followsFolders reports whether the images lie in class folders that the table has nothing to add to.
func (l *listing) followsFolders(dir, images, label string) bool {
	files, _, err := listImages(context.Background(), dir)
	if err == nil {
		files, err = new(fileReader).place(files)
	}
	classOf := map[string]string{}
	for _, file := range files {
		classOf[filepath.Clean(file.path)] = file.class
	}
	if err != nil || label != "" || !slices.ContainsFunc(files, func(f *imageFile) bool { return f.class != files[0].class }) {
		return false
	}
	if label, err = labelColumn(l.header, images); err != nil {
		return true
	}
	labelOf := map[string]string{}
	for _, row := range l.rows {
		path, _ := l.finder.find(row[slices.Index(l.header, images)])
		class, cell := classOf[path], row[slices.Index(l.header, label)]
		labelOf[class] = cmp.Or(labelOf[class], cell)
		if class != "" && labelOf[class] != cell && usertable.IsUsual(label) || class != "" && mentionsImages(class) {
			return false
		}
	}
	return true
}

// labelColumn returns the one with a usual name, or the only one beside the images.
func labelColumn(header []string, images string) (string, error) {
	numbered := !slices.ContainsFunc(header, func(name string) bool { return !usertable.IsPosition(name) })
	name, err := usertable.Usual("label", header, usertable.LabelNames, []string{images}, numbered)
	if others := (usertable.Columns{Label: images}).Others(header); err != nil && len(others) == 1 {
		return others[0], nil
	}
	return name, err
}

// readsTable reports whether a request's images are those that a table lists. To predict on a folder
// is to predict on all of its images.
func readsTable(request data.Request) bool {
	if isFile(request.Path) {
		return isListing(request.Path)
	}
	wantsRows := userfiles.NeedsLabels(request) || request.WriteBack || request.Options.ImageColumn != ""
	return wantsRows && listsImages(request.Path, request.Options)
}

// isListing leaves out Kaggle's sample_submission.csv, whose labels are made up.
func isListing(path string) bool {
	return table.Known(path) && !isSubmission(filepath.Base(path))
}
