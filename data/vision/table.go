package vision

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/codec/relabel"
	"github.com/curbench-go/curbench/internal/codec/table"
	"github.com/curbench-go/curbench/internal/maths/groups"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/internal/reader/archive"
	"github.com/curbench-go/curbench/internal/reader/userfiles"
	"github.com/curbench-go/curbench/internal/reader/usertable"
)

// listings are the tables that list images.
var listings = usertable.Kind{Known: isListing, Content: "an image"}

// collector gathers the files that a user's tables name.
type collector struct {
	columns
	request data.Request
	trained columns

	// These are of the latest table.
	listing *listing
	table   *table.File

	files   []*imageFile
	missing userfiles.Tally
	unread  []string // the first table's other columns
}

func (c *collector) Open(path string, options table.Options) (*table.File, error) {
	const mostFolders = 20_000
	c.listing = readListing(path, c.request.Options, mostFolders)
	return openTable(path, options)
}

func (c *collector) HasInputs(header []string) bool { return slices.Contains(header, c.Image) }

func (c *collector) Choose(t *table.File) (found usertable.Columns, err error) {
	trained := func(name string) string {
		if slices.Contains(t.Header, name) {
			return name
		}
		return ""
	}
	c.table = t
	c.Image = table.Column(t.Header, c.Image)
	c.Label = table.Column(t.Header, c.Label)
	if c.Image = cmp.Or(c.Image, trained(c.trained.Image)); c.Image == "" {
		if c.Image, err = c.listing.imageColumn(c.Label); err != nil {
			return found, err
		}
	}
	if userfiles.NeedsLabels(c.request) {
		if c.Label = cmp.Or(c.Label, trained(c.trained.Label)); c.Label == "" {
			if c.Label, err = labelColumn(t.Header, c.Image); err != nil {
				return found, err
			}
		}
	}
	found = usertable.Columns{Inputs: []string{c.Image}, Label: c.Label, Ignored: c.listing.ignored}
	if c.files == nil {
		c.unread = slices.DeleteFunc(found.Others(t.Header), func(name string) bool { return name == c.Image })
	}
	return found, found.Check(t.Header)
}

func (c *collector) Add(cells []string, place int) error {
	path, err := c.listing.finder.find(cells[0])
	c.files = append(c.files, &imageFile{id: strings.Clone(cells[0]), path: path})
	if errors.Is(err, fs.ErrNotExist) {
		c.missing.Add(fmt.Sprintf("%.200q at %s", cells[0], c.table.Where(place)))
		return nil
	}
	return err
}

// Finish only counts the images. Decoding takes long, so a fault in the labels is told first.
func (c *collector) Finish() (*data.Dataset, error) {
	count, first := c.missing.Total()
	switch {
	case count == len(c.files):
		return nil, usage.Errorf("none of the images in the column %q is there (first: %s); put the table "+
			"beside them or their folder, or give whole paths", c.Image, first)
	case count > 0 && !c.request.Options.SkipUnreadable:
		return nil, usage.Errorf("%d of the %d images in the column %q cannot be found (first: %s); mend "+
			"their rows, or leave them out with --skip-unreadable", count, len(c.files), c.Image, first)
	}
	note := fmt.Sprintf("images from %q", c.Image)
	if len(c.unread) > 0 {
		note += ", no input from " + usertable.Listed(usertable.Quoted(c.unread))
	}
	return &data.Dataset{Examples: &Set{Images: make([][]byte, len(c.files))}, Notes: []string{note}}, nil
}

// readTable reads the images that tables list, with the labels, splits and groups of their rows.
func (r *fileReader) readTable(ctx context.Context) (*data.Dataset, error) {
	var c *collector
	kind := listings
	kind.NewCollector = func(request data.Request) (usertable.Collector, error) {
		given := columns{request.Options.ImageColumn, request.Options.LabelColumn}
		c = &collector{columns: given, request: request, trained: r.set.columns}
		return c, nil
	}
	d, err := kind.Read(ctx, r.Request)
	if err != nil {
		return nil, err
	}
	r.set.columns = c.columns
	files, err := r.readAll(ctx, c.files)
	if err != nil {
		return nil, err
	}
	d.Examples = r.set
	if r.streams {
		d.Examples = r.streamedSet(files)
	}
	d.Notes = append(d.Notes, r.notes...)
	d.Warnings = append(d.Warnings, r.warnings...)
	c.name(d)

	var rows []int
	for row, file := range c.files {
		if file.failure == nil {
			rows = append(rows, row)
		}
	}
	if len(rows) < len(c.files) {
		if r.WriteBack {
			return nil, usage.Errorf("--with-input needs every image, and %s", r.warnings[0])
		}
		keepRows(d, rows)
	}
	if !r.WriteBack {
		d.Origin = &listedImages{Origin: d.Origin, path: r.Path, rows: rows}
	}
	return d, nil
}

// name makes the cells the ids, as a folder's paths are, unless the table has others or they repeat.
func (c *collector) name(d *data.Dataset) {
	isID := func(name string) bool { return name != c.Image && slices.Contains(usertable.IDNames, name) }
	ids := make([]string, len(c.files))
	for row, file := range c.files {
		ids[row] = file.id
	}
	distinct := len(slices.Compact(slices.Sorted(slices.Values(ids)))) == len(ids)
	if distinct && !slices.ContainsFunc(c.table.Header, isID) {
		d.ID = func(row int) string { return ids[row] }
	}
}

// keepRows leaves out of a dataset all that it says of the other rows. It leaves the Examples alone.
func keepRows(d *data.Dataset, rows []int) {
	renumbered := func(split []int) (kept []int) {
		for _, row := range split {
			if at, ok := slices.BinarySearch(rows, row); ok {
				kept = append(kept, at)
			}
		}
		return kept
	}
	d.Train, d.Valid, d.Test = renumbered(d.Train), renumbered(d.Valid), renumbered(d.Test)
	for name, split := range d.More {
		d.More[name] = renumbered(split)
	}
	if d.Labels != nil {
		d.Labels = d.LabelsOf(rows)
	}
	if d.Times != nil {
		for at, row := range rows {
			d.Times[at] = d.Times[row]
		}
		d.Times = d.Times[:len(rows)]
	}
	if d.Groups != nil {
		kept := make([]int, len(rows))
		for _, members := range groups.Members(d.Groups, rows) {
			for _, at := range members {
				kept[at] = members[0]
			}
		}
		d.Groups = kept
	}
	id := d.ID
	d.ID = func(row int) string { return id(rows[row]) }
}

// listedImages is the data.Origin of a dataset whose images a table lists.
type listedImages struct {
	data.Origin // the tables
	path        string
	rows        []int // each example's in the tables, where some may have been skipped
}

// Copy gives the copy of a folder its images too.
func (l *listedImages) Copy(ctx context.Context, target string, changes relabel.Changes) error {
	inTables := relabel.Changes{}
	for row, class := range changes {
		inTables[l.rows[row]] = class
	}
	if err := l.Origin.Copy(ctx, target, inTables); err != nil || l.Ending() != "" {
		return err
	}
	w := &walker{Files: archive.Folder(l.path)}
	if err := w.walk(ctx, "."); err != nil {
		return err
	}
	for _, name := range w.images {
		err := relabel.CopyFile(filepath.Join(target, filepath.FromSlash(name)), w.Where(name))
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}
