// Package smiles reads a user's table of molecules for the Python package, which makes graphs of
// them with RDKit. So such a table may be saved in every way that a table of texts may.
package smiles

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/codec/table"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/internal/reader/userfiles"
	"github.com/curbench-go/curbench/internal/reader/usertable"
)

// Request says which table to read, and how.
type Request struct {
	Path    string
	Options data.Options
	// Column holds the SMILES. One with a usual name need not be given.
	Column string
	// NoLabels is for molecules to predict on.
	NoLabels bool
}

// Table is what was read. SMILES, IDs and Labels have an element for each molecule.
type Table struct {
	SMILES  []string `json:"smiles"`
	IDs     []string `json:"ids"`
	Labels  []int    `json:"labels"`
	Classes []string `json:"classes"`
	// Split lists the molecules of each split, if the table names any beside the training split.
	Split    map[string][]int `json:"split"`
	Notes    []string         `json:"notes"`
	Warnings []string         `json:"warnings"`
}

// Read takes a file, or a folder with a file for each split.
func Read(ctx context.Context, request Request) (*Table, error) {
	d, err := read(ctx, request)
	if err != nil {
		return nil, err
	}
	t := &Table{
		SMILES:   d.Examples.(molecules),
		Labels:   d.Labels,
		Classes:  d.Classes,
		Notes:    d.Notes,
		Warnings: d.Warnings,
	}
	for row := range t.SMILES {
		t.IDs = append(t.IDs, d.RowID(row))
	}
	if d.Valid != nil || d.Test != nil {
		t.Split = map[string][]int{
			userfiles.Train: d.Train,
			userfiles.Valid: d.Valid,
			userfiles.Test:  d.Test,
		}
	}
	return t, nil
}

func read(ctx context.Context, request Request) (*data.Dataset, error) {
	if _, err := os.Stat(request.Path); err != nil {
		return nil, usage.Errorf("%v", err)
	}
	tables := usertable.Kind{
		Known:   table.Known,
		Content: "SMILES",
		NewCollector: func(data.Request) (usertable.Collector, error) {
			c := &collector{smiles: request.Column, noLabels: request.NoLabels}
			if !c.noLabels {
				c.label = request.Options.LabelColumn
			}
			return c, nil
		},
	}
	if !tables.Holds(request.Path) {
		return nil, usage.Errorf("%s is no table in CSV, TSV, JSON, Parquet or .xlsx, nor a folder of them; "+
			"unless it is gzipped text, unpack it", request.Path)
	}
	asked := data.Request{Path: request.Path, Options: request.Options}
	asked.Options.GroupColumn = data.NoGroups // the graphs that are written have none
	if request.NoLabels {
		asked.Form = []byte{} // as for a net that is to predict
	}
	return tables.Read(ctx, asked)
}

// molecules are SMILES.
type molecules []string

func (molecules) Domain() data.Domain { return data.Graph }

func (m molecules) Len() int { return len(m) }

func (m molecules) Digest(w io.Writer) { _, _ = fmt.Fprintf(w, "%q", []string(m)) }
