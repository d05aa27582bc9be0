package graph

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"github.com/curbench-go/curbench/internal/codec/relabel"
	"github.com/curbench-go/curbench/internal/reader/archive"
)

// tuFiles is the data.Origin of a TUDataset at a path. The copy of a zip is a folder too.
type tuFiles struct {
	path       string
	labelsFile string
	graphs     int
	numbers    []int32 // of each row's graph
}

func (*tuFiles) Ending() string { return "" }

// NumberedFiles lists those that say which graph has which number, since that is its id.
func (t *tuFiles) NumberedFiles(func(row int) string) []string {
	if info, err := os.Stat(t.path); err == nil && !info.IsDir() {
		return []string{t.path}
	}
	names, _ := fs.Glob(os.DirFS(t.path), "*_graph_*.txt") // the pattern is sound
	for i, name := range names {
		names[i] = filepath.Join(t.path, name)
	}
	return names
}

// tuCopy numbers the graphs and nodes that are left anew. Each slice goes by the place of a line in the
// original, from 0, and has the new number, or 0 for what is dropped.
type tuCopy struct {
	reader
	target               string
	graphs, nodes, edges []int
}

func (t *tuFiles) Copy(ctx context.Context, target string, changes relabel.Changes) error {
	files, title, err := archive.OpenAt(t.path, edgesFile)
	if err != nil {
		return err
	}
	defer files.Close()
	labels := relabel.Changes{} // by line
	for row, class := range changes {
		labels[int(t.numbers[row])-1] = class
	}
	c := &tuCopy{reader: reader{Files: files}, target: target}
	count := 0
	for line := range t.graphs {
		class, changed := labels[line]
		c.graphs = append(c.graphs, next(&count, !changed || class != relabel.Drop))
	}

	if err := c.renumber(title+indicatorFile, 1, c.graphs, &c.nodes); err != nil {
		return err
	}
	if err := c.renumber(title+edgesFile, 2, c.nodes, &c.edges); err != nil {
		return err
	}
	for ending, kept := range map[string][]int{
		graphLabelsFile:        c.graphs,
		graphAttributesFile:    c.graphs,
		nodeLabelsFile:         c.nodes,
		nodeAttributesFile:     c.nodes,
		"_edge_labels.txt":     c.edges,
		"_edge_attributes.txt": c.edges,
	} {
		name := title + ending
		switch {
		case name == t.labelsFile:
			err = c.filter(name, kept, labels)
		case files.Has(name):
			err = c.filter(name, kept, nil)
		}
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}

// next counts what is kept, and returns its number, or else 0.
func next(count *int, kept bool) int {
	if !kept {
		return 0
	}
	*count++
	return *count
}

// renumber copies a file whose lines hold the numbers of graphs or of nodes, and numbers those lines.
func (c *tuCopy) renumber(name string, width int, numbers []int, lines *[]int) error {
	count := 0
	return c.create(name, func(out *bufio.Writer) error {
		return c.eachRow(name, width, func(row []int32) error {
			var line string
			for i, old := range row {
				if old < 1 || int(old) > len(numbers) {
					return fmt.Errorf("%d is out of range: the file has changed since it was read", old)
				}
				if i > 0 {
					line += ", "
				}
				line += strconv.Itoa(numbers[old-1])
			}
			kept := numbers[row[0]-1] != 0
			*lines = append(*lines, next(&count, kept))
			if kept {
				_, _ = out.WriteString(line + "\n")
			}
			return nil
		})
	})
}

// filter copies the lines that are kept, with some replaced.
func (c *tuCopy) filter(name string, kept []int, replaced map[int]string) error {
	place := 0
	err := c.create(name, func(out *bufio.Writer) error {
		return c.Lines(name, func(line string) error {
			if other, ok := replaced[place]; ok {
				line = other
			}
			if place < len(kept) && kept[place] != 0 {
				_, _ = out.WriteString(line + "\n")
			}
			place++
			return nil
		})
	})
	return cmp.Or(err, c.expect(name, place, len(kept), "for it to describe"))
}

func (c *tuCopy) create(name string, write func(*bufio.Writer) error) error {
	return relabel.Create(filepath.Join(c.target, name), func(w io.Writer) error {
		out := bufio.NewWriter(w)
		if err := write(out); err != nil {
			return err
		}
		return out.Flush() // it reports a failed write
	})
}
