package smiles

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/codec/table"
	"github.com/curbench-go/curbench/internal/reader/usertable"
)

// namesMolecules matches the columns that say what a molecule is called.
var namesMolecules = regexp.MustCompile(`(^|[ _])(id|name)$`).MatchString

var usualNames = []string{
	"smiles", "smi", "mol", "molecule", "drug",
	"canonical_smiles", "canonical smiles", "canonicalsmiles",
	"isomeric_smiles", "isomeric smiles", "isomericsmiles",
}

// collector gathers the SMILES of a user's tables. The first file settles the columns that are not named.
type collector struct {
	smiles, label string
	noLabels      bool
	molecules     molecules
}

// find returns the columns in a header.
func (c *collector) find(header []string, numbered bool) (found usertable.Columns, err error) {
	smiles, label := table.Column(header, c.smiles), table.Column(header, c.label)
	if smiles == "" && numbered && len(header) == 1 {
		smiles = header[0]
	} else if smiles == "" {
		if smiles, err = usertable.Usual("SMILES", header, usualNames, []string{label}, numbered); err != nil {
			return found, err
		}
	}
	found = usertable.Columns{Inputs: []string{smiles}, Label: label}
	if err := found.Check(header); err != nil || c.label != "" || c.noLabels {
		return found, err
	}

	// Labels are mostly named after their assay, so the only column that is left will do.
	left := slices.DeleteFunc(found.Others(header), func(name string) bool {
		return name == smiles || namesMolecules(name)
	})
	if len(left) == 1 {
		found.Label = left[0]
	} else if found.Label, err = usertable.Usual("label", header, usertable.LabelNames, found.Inputs, numbered); err != nil {
		return found, fmt.Errorf("%w, or for molecules to predict on give --no-labels", err)
	}
	return found, found.Check(header)
}

func (c *collector) fits(header []string) bool {
	_, err := c.find(header, false)
	return err == nil
}

func (c *collector) Open(path string, options table.Options) (*table.File, error) {
	return table.Open(path, options, c.fits, c.HasInputs)
}

func (c *collector) HasInputs(header []string) bool {
	return (&collector{smiles: c.smiles, noLabels: true}).fits(header)
}

func (c *collector) Choose(t *table.File) (usertable.Columns, error) {
	found, err := c.find(t.Header, t.Numbered())
	if err == nil {
		c.smiles, c.label = found.Inputs[0], found.Label
	}
	return found, err
}

func (c *collector) Add(cells []string, _ int) error {
	c.molecules = append(c.molecules, strings.Clone(cells[0]))
	return nil
}

func (c *collector) Finish() (*data.Dataset, error) {
	return &data.Dataset{
		Examples: c.molecules,
		Notes:    []string{fmt.Sprintf("SMILES from %q", c.smiles)},
	}, nil
}
