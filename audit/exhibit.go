package audit

import (
	"bytes"
	"context"
	"encoding/base64"
	"image"
	"image/jpeg"
	"image/png"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/data/graph"
	"github.com/curbench-go/curbench/data/tabular"
	"github.com/curbench-go/curbench/data/text"
	"github.com/curbench-go/curbench/data/vision"
	"github.com/curbench-go/curbench/internal/codec/imagefile"
	"github.com/curbench-go/curbench/internal/formats/photos"
	"github.com/curbench-go/curbench/internal/reader/usertable"
)

// exhibit is an example on the page. At most one of the fields after the verdict is set.
type exhibit struct {
	Example
	Texts   []string    `json:"texts,omitempty"`
	Cells   [][2]string `json:"cells,omitempty"` // a column's name, and its value
	Picture *thumbnail  `json:"picture,omitempty"`
	Graph   *drawing    `json:"graph,omitempty"`
}

// show adds the examples themselves to their verdicts.
func (s *subject) show(ctx context.Context, exhibits []exhibit) error {
	if images := s.images(); images != nil {
		return s.inParallel(ctx, len(exhibits), func(i int) (err error) {
			exhibits[i].Picture, err = thumbnailOf(images, exhibits[i].row)
			return err
		})
	}
	switch set := s.dataset.Examples.(type) {
	case *text.Set:
		showTexts(set, exhibits)
	case *graph.Set:
		batch := set.Inputs(false, nil).NewBatch().(*graph.Batch)
		for i, e := range exhibits {
			batch.Load([]int{e.row}, data.View{})
			exhibits[i].Graph = drawingOf(batch)
		}
	case *tabular.Set:
		if tables, ok := s.files.(*usertable.Tables); ok {
			return showCells(tables, exhibits)
		}
	}
	return nil
}

func showTexts(set *text.Set, exhibits []exhibit) {
	const most = 2000 // characters
	for i := range exhibits {
		e := &exhibits[i]
		e.Text = ""
		e.Texts = []string{shorten(set.First[e.row], most)}
		if set.Second != nil {
			e.Texts = append(e.Texts, shorten(set.Second[e.row], most))
		}
	}
}

// showCells reads the files again, since they have the ignored columns too, which often tell most.
func showCells(tables *usertable.Tables, exhibits []exhibit) error {
	const columns, characters = 40, 120
	wanted := map[int]bool{}
	for _, e := range exhibits {
		wanted[e.row] = true
	}
	rows, err := tables.Cells(wanted)
	for i := range exhibits {
		e := &exhibits[i]
		for column, cell := range rows[e.row] {
			if column == columns {
				e.Cells = append(e.Cells, [2]string{"…", ""})
				break
			}
			e.Cells = append(e.Cells, [2]string{shorten(cell.Column, characters), shorten(cell.Text, characters)})
		}
	}
	return err
}

// thumbnail is a square, which the page stretches back to the image's proportions.
type thumbnail struct {
	URL    string `json:"url"`
	Width  int    `json:"width"`
	Height int    `json:"height"`
}

func thumbnailOf(images *photos.Set, row int) (*thumbnail, error) {
	const largest, largestLossless = 192, 64
	t, side := &thumbnail{}, 0
	pixels, err := images.Cut(row, func(width, height int) imagefile.Cut {
		t.Width, t.Height = width, height
		side = min(max(width, height), largest)
		return whole(side)
	})
	if err != nil {
		return nil, err
	}
	square := image.NewRGBA(image.Rect(0, 0, side, side))
	for i := range side * side {
		copy(square.Pix[4*i:], pixels[vision.Channels*i:][:vision.Channels])
		square.Pix[4*i+3] = 255
	}
	var file bytes.Buffer
	if side <= largestLossless {
		t.URL = "data:image/png;base64,"
		err = png.Encode(&file, square)
	} else {
		t.URL = "data:image/jpeg;base64,"
		err = jpeg.Encode(&file, square, nil)
	}
	t.URL += base64.StdEncoding.EncodeToString(file.Bytes())
	return t, err
}

// drawing is a graph's first nodes, which the page lays out.
type drawing struct {
	Nodes int `json:"nodes"` // all that the graph has
	// Kinds has the first feature of each node that is drawn.
	Kinds []int32    `json:"kinds"`
	Edges [][2]int32 `json:"edges"`
}

// drawingOf takes a batch of one graph.
func drawingOf(b *graph.Batch) *drawing {
	const mostNodes, mostEdges = 120, 600
	d := &drawing{Nodes: b.Edges.Cols, Edges: [][2]int32{}}
	features := len(b.Nodes) / d.Nodes
	seen := map[[2]int32]bool{}
	for node := range int32(min(d.Nodes, mostNodes)) {
		d.Kinds = append(d.Kinds, b.Nodes[int(node)*features])
		for _, other := range b.Edges.Index[b.Edges.Start[node]:b.Edges.Start[node+1]] {
			edge := [2]int32{min(node, other), max(node, other)}
			if other < mostNodes && !seen[edge] && len(d.Edges) < mostEdges {
				seen[edge] = true
				d.Edges = append(d.Edges, edge)
			}
		}
	}
	return d
}
