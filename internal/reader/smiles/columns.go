package smiles

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/curbench-go/curbench/internal/codec/table"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/internal/reader/usertable"
)

// namesMolecules matches the columns that say what a molecule is called.
var namesMolecules = regexp.MustCompile(`(^|[ _])(id|name)$`).MatchString

var usualNames = []string{
	"smiles", "smi", "mol", "molecule", "drug",
	"canonical_smiles", "canonical smiles", "canonicalsmiles",
	"isomeric_smiles", "isomeric smiles", "isomericsmiles",
}

// choice is which columns to read, by their folded names. Empty ones are yet to be found.
type choice struct {
	smiles, label string
	noLabels      bool
}

func newChoice(request Request) choice {
	c := choice{smiles: table.Fold(request.Column), noLabels: request.NoLabels}
	if !request.NoLabels {
		c.label = table.Fold(request.Options.LabelColumn)
	}
	return c
}

func (c choice) columns() usertable.Columns {
	return usertable.Columns{Inputs: []string{c.smiles}, Label: c.label}
}

func (c choice) fits(header []string) bool {
	_, err := c.find(header, false)
	return err == nil
}

// find completes the choice from a header.
func (c choice) find(header []string, numbered bool) (_ choice, err error) {
	if c.smiles == "" && numbered && len(header) == 1 {
		c.smiles = header[0]
	}
	if c.smiles == "" {
		c.smiles, err = usertable.Usual(header, usualNames, []string{c.label}, numbered)
		if err != nil {
			return c, fmt.Errorf("%w the SMILES; name it with --smiles-column", err)
		}
	}
	if !slices.Contains(header, c.smiles) {
		return c, usage.Unknown("column", c.smiles, header)
	}
	if c.label == "" && !c.noLabels {
		c.label, err = c.findLabel(header, numbered)
		if err != nil {
			return c, fmt.Errorf("%w the label; name it with --label-column, or for molecules to "+
				"predict on give --no-labels", err)
		}
	}
	if c.label == c.smiles {
		return c, usage.Errorf("the column %q is named twice", c.label)
	}
	for _, name := range c.columns().Names() {
		at := slices.Index(header, name)
		if at < 0 {
			return c, usage.Unknown("column", name, header)
		}
		if slices.Contains(header[at+1:], name) {
			return c, fmt.Errorf("two columns are called %q", name)
		}
	}
	return c, nil
}

// findLabel also takes the only column that is left, since labels are mostly named after their assay.
func (c choice) findLabel(header []string, numbered bool) (string, error) {
	left := slices.DeleteFunc(slices.Clone(header), func(name string) bool {
		return name == c.smiles || namesMolecules(name) || usertable.IsAside(name)
	})
	if len(left) == 1 {
		return left[0], nil
	}
	return usertable.Usual(header, usertable.LabelNames, []string{c.smiles}, numbered)
}
