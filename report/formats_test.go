package report

import (
	"encoding/csv"
	"encoding/json"
	"math"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/curbench-go/curbench/internal/testkit/testenv"
)

const hostile = `=1+1<script>alert(1)</script>&_$(x)\end{x}|%#"é`

func hostileReport() *Report {
	stream := rand.New(rand.NewPCG(1, 2))
	var runs []*run
	for _, name := range []string{hostile, hostile + "-noise-0.2", hostile + "-imbalance-10", "plain"} {
		runs = slices.Concat(runs, noEffect(stream, name, 3, 400), each(seeds(name, hostile, 0.1, 0.2, 0.3), func(r *run) { r.Privileged = true }))
	}
	return reportOf(runs)
}

func TestValues(t *testing.T) {
	r := hostileReport()
	lines, err := csv.NewReader(strings.NewReader(written(t, r, "csv"))).ReadAll()
	testenv.Must(t, err)
	cell := func(line int, column string) string { return lines[line][slices.Index(lines[0], column)] }
	if len(lines) != 1+4*17 || cell(17, "method") != "'"+hostile || cell(17, "data") != "'"+hostile || cell(17, "mean") != "0.2" || cell(1, "gain") != "" {
		t.Errorf("the CSV has %d lines, with %q and %q", len(lines), lines[1], lines[17])
	}
	var decoded struct {
		Tables []struct{ Rows []struct{ Method string } }
	}
	if testenv.Must(t, json.Unmarshal([]byte(written(t, r, "json")), &decoded)); decoded.Tables[0].Rows[16].Method != hostile {
		t.Errorf("the JSON has %v", decoded)
	}
	wantParts(t, written(t, r, "markdown"), `| =1+1\<script\>alert(1)\</script\>\&\_\$(x)\\end{x}\|%\#"é † | 3 |`, "| method_1 |")
}

func TestSavedFigures(t *testing.T) {
	r := reportOf(slices.Concat(seeds("../d", "base", 0.5), seeds("../d", "m", math.NaN()), seeds("../d-noise-0.1", "base", 0.4), seeds("../d-noise-0.1", "m", 0.3)))
	for format, magic := range map[string]string{"svg": "<?xml", "pdf": "%PDF", "png": "\x89PNG"} {
		dir := t.TempDir()
		testenv.Must(t, r.SaveFigures(dir, format))
		for _, name := range []string{"d_gcn_noise", "d_gcn_cost", "d_gcn_learning", "d-noise-0.1_gcn_gain", "d-noise-0.1_gcn_corrupted"} {
			if !strings.HasPrefix(testenv.Read(t, dir, name+"."+format), magic) {
				t.Errorf("%s is not %s", name, format)
			}
		}
	}
}

func compileLaTeX(t *testing.T, files map[string]string) (log string) {
	testenv.Needs(t, "pdflatex")
	command := exec.Command("pdflatex", "-halt-on-error", "-interaction=nonstopmode", "report.tex")
	command.Dir = testenv.Folder(t, files)
	log = testenv.Run(t, command)
	wantParts(t, log, "Output written on report.pdf")
	return log
}

func TestLaTeXCompiles(t *testing.T) {
	r := hostileReport()
	r.tables[0].Rows = slices.Repeat(r.tables[0].Rows, 4) // longer than a page
	r.tables[1].Rows[1].Label = strings.Repeat("wider than a page, in Ж and 方 ", 9)
	log := compileLaTeX(t, map[string]string{"report.tex": written(t, r, "latex")})
	if strings.Contains(log, "Overfull") {
		t.Errorf("something reaches beyond the page:\n%s", log)
	}
}

func TestTheLaTeXTableGoesIntoAPaper(t *testing.T) {
	const paper = `\documentclass{article}\usepackage{booktabs,graphicx}
\begin{document}\listoftables\input{table}\end{document}`
	r := hostileReport()
	r.final = slices.Repeat(r.final, 2) // more than one table holds
	table := written(t, r, "latex-table")
	wantParts(t, table, "(2 of 2)")
	log := compileLaTeX(t, map[string]string{"report.tex": paper, "table.tex": table})
	if strings.Contains(log, "Overfull") {
		t.Errorf("the table is wider than the text:\n%s", log)
	}
}
