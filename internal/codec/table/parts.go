package table

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"

	"github.com/curbench-go/curbench/internal/codec/relabel"
)

// partName matches how Spark, Arrow and Dask number the files of one table.
var partName = regexp.MustCompile(`^part[-._](\d+)`)

// Parts returns the files of a folder that holds one table in parts and no other, in their order. Open reads
// such a folder as it would a file. For any other path Parts returns nil.
func Parts(folder string) (parts []string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		name := entry.Name()
		if !Known(name) || name[0] == '.' || name[0] == '_' {
			continue
		}
		if !partName.MatchString(name) {
			return nil
		}
		// Spark leaves a file for a partition without rows.
		if info, err := entry.Info(); err != nil || info.Size() > 0 {
			parts = append(parts, filepath.Join(folder, name))
		}
	}
	number := func(path string) int {
		n, _ := strconv.Atoi(partName.FindStringSubmatch(filepath.Base(path))[1])
		return n
	}
	slices.SortStableFunc(parts, func(a, b string) int { return cmp.Compare(number(a), number(b)) })
	return parts
}

// partRows reads the parts one after another. Its places run on from one to the next.
type partRows struct {
	of    *File
	paths []string

	opened []*File // all but the last are closed
	starts []int   // the place before the first of each
	place  int
}

func (f *File) openParts(paths []string, tests []HeaderTest) error {
	first, err := Open(paths[0], f.options, tests...)
	if err != nil {
		return err
	}
	folder := f.path
	*f = *first
	f.path = folder
	f.source = &partRows{of: f, paths: paths, opened: []*File{first}, starts: []int{0}}
	for _, path := range paths[1:] {
		info, err := os.Stat(path)
		if err != nil {
			return err
		}
		f.size += info.Size()
		if info.ModTime().After(f.modified) {
			f.modified = info.ModTime()
		}
	}
	return nil
}

// leading returns the file whose format stands for the table's.
func (f *File) leading() *File {
	if p, ok := f.source.(*partRows); ok {
		return p.opened[0]
	}
	return f
}

func (p *partRows) current() *File { return p.opened[len(p.opened)-1] }

func (p *partRows) where(place int) string {
	after, _ := slices.BinarySearch(p.starts, place)
	part := max(after-1, 0)
	return p.opened[part].Where(place - p.starts[part])
}

func (p *partRows) share() float64 {
	return (float64(len(p.opened)-1) + p.current().source.share()) / float64(len(p.paths))
}

// advance opens the next part. After the last it returns io.EOF.
func (p *partRows) advance() error {
	if len(p.opened) == len(p.paths) {
		return io.EOF
	}
	f := p.of
	part, err := Open(p.paths[len(p.opened)], f.options, f.hasHeader)
	if err != nil {
		return err
	}
	p.current().Close()
	f.file = part.file
	p.opened = append(p.opened, part)
	p.starts = append(p.starts, p.place)
	if part.names == nil && f.names == nil { // JSON leaves out the keys of missing values
		part.Header, part.clashes = f.Header, f.clashes
	}
	if !f.hasHeader(part.Header) || part.Preamble > 0 {
		return fmt.Errorf("its columns %.40q are not those of %s; if the parts have no header, give --no-header",
			part.Header[:min(len(part.Header), 20)], p.paths[0])
	}
	return nil
}

// read gives the parts to a function until one has another row.
func (p *partRows) read(row func(source) (place int, err error)) (int, error) {
	for {
		part := p.current()
		part.Lists = p.of.Lists
		place, err := row(part.source)
		if !errors.Is(err, io.EOF) {
			p.place = p.starts[len(p.starts)-1] + place
			p.of.HasLists = p.of.HasLists || part.HasLists
			if len(part.Unnamed) > 0 {
				p.of.Unnamed, part.Unnamed = append(p.of.Unnamed, p.place), nil
			}
			return p.place, err
		}
		if err := p.advance(); err != nil {
			return p.place + 1, err
		}
	}
}

func (p *partRows) next(columns []int, fields []string) (place int, err error) {
	return p.read(func(s source) (int, error) { return s.next(columns, fields) })
}

func (p *partRows) whole() (row []Field, place int, err error) {
	place, err = p.read(func(s source) (place int, err error) {
		row, place, err = s.whole()
		return place, err
	})
	return row, place, err
}

// CorrectParts is Correct for a table in parts, and writes them into a folder. Spark's checksums stay behind.
func (o *Origin) CorrectParts(folder, column string, changes relabel.Changes) error {
	f, err := o.first.reopen()
	if err != nil {
		return err
	}
	defer f.Close()
	p := f.source.(*partRows)

	byRow := o.byRow(changes)
	byPart := make([]relabel.Changes, len(p.paths))
	counts := make([]int, len(p.paths))
	for part := range byPart {
		byPart[part] = relabel.Changes{}
	}
	labels := f.Places([]string{column})
	for row := 0; ; row++ {
		place, err := p.next(labels, make([]string, 1))
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return fmt.Errorf("%s: %w", f.Where(place), err)
		}
		part := len(p.opened) - 1
		if class, changed := byRow[row]; changed {
			byPart[part][counts[part]] = class
		}
		counts[part]++
	}

	for i, part := range p.opened {
		target := filepath.Join(folder, filepath.Base(part.path))
		if len(byPart[i]) == 0 {
			err = relabel.CopyFile(target, part.path)
		} else {
			err = relabel.Create(target, func(w io.Writer) error { return part.correct(w, column, byPart[i]) })
		}
		if err != nil {
			return err
		}
	}
	return nil
}
