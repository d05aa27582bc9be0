package usertable

import (
	"fmt"
	"regexp"
	"strings"
)

// smiles matches atoms, bonds, branches and the numbers of rings, from an atom on.
var smiles = regexp.MustCompile(`^` + atom + `(` + atom + `|[-=#$:/\\.()%\d])*$`)

const atom = `(Cl|Br|[BCNOPSFIbcnops*]|\[\d*[A-Za-z*][A-Za-z@+\-:\d]*\])`

// AreMolecules reports whether the first of some texts are SMILES. Words such as "NO" and codes such as
// "C12" are valid too, so many must have a branch, a multiple bond or an aromatic ring.
func AreMolecules(texts []string) bool {
	const sample = 200
	texts = texts[:min(len(texts), sample)]
	valid, marked := 0, 0
	for _, text := range texts {
		if !smiles.MatchString(text) {
			continue
		}
		valid++
		if strings.ContainsAny(text, "(=#") || strings.Contains(text, "c1c") {
			marked++
		}
	}
	return marked > 0 && 10*valid >= 9*len(texts) && 4*marked >= valid
}

// MoleculesWarning takes what is done with the column.
func MoleculesWarning(column, fate string) string {
	return fmt.Sprintf("the column %.40q holds molecules as SMILES, and %s; they need converting to graphs, "+
		"for a graph net, with the Python package's curbench.convert_smiles", column, fate)
}
