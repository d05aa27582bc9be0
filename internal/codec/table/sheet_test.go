package table_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/curbench-go/curbench/internal/codec/relabel"
	"github.com/curbench-go/curbench/internal/codec/table"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
)

// book returns a workbook with the rows of some sheets, which are called S0, S1 and so on. Its styles 1 to 5
// are a date, a time, a postcode, a percentage and a unit.
func book(t *testing.T, properties string, sheets ...string) string {
	link := func(id, kind, target string) string {
		return fmt.Sprintf(`<Relationship Id="%s" Type="urn:x/%s" Target="%s"/>`, id, kind, target)
	}
	files := map[string]string{
		"_rels/.rels":      "<Relationships>" + link("w", "officeDocument", "xl/workbook.xml") + "</Relationships>",
		"xl/calcChain.xml": "<calcChain/>",
		"xl/texts.xml":     `<sst><si><r><t>go</t></r><r><t>od_x0021_</t></r><rPh><t>gud</t></rPh></si></sst>`,
		"xl/styles.xml": `<styleSheet><numFmts><numFmt numFmtId="164" formatCode="00000"/>` +
			`<numFmt numFmtId="165" formatCode="[Red]0.0 &quot;days&quot;"/></numFmts><cellXfs><xf/><xf numFmtId="14"/>` +
			`<xf numFmtId="20"/><xf numFmtId="164"/><xf numFmtId="9"/><xf numFmtId="165"/></cellXfs></styleSheet>`,
	}
	links := link("t", "sharedStrings", "/xl/texts.xml") + link("f", "styles", "styles.xml") +
		link("c", "calcChain", "calcChain.xml")
	listed := ""
	for i, rows := range sheets {
		name := fmt.Sprint("S", i)
		files["xl/"+name+".xml"] = "<worksheet><sheetData>" + rows + "</sheetData></worksheet>"
		links += link(name, "worksheet", name+".xml")
		listed += fmt.Sprintf(`<sheet name="%s" r:id="%[1]s"/>`, name)
	}
	files["xl/_rels/workbook.xml.rels"] = "<Relationships>" + links + "</Relationships>"
	files["xl/workbook.xml"] = "<workbook>" + properties + "<sheets>" + listed + "</sheets></workbook>"
	return testenv.Zip(t, files)
}

// row takes texts, and cells as XML.
func row(cells ...string) string {
	for i, cell := range cells {
		if !strings.HasPrefix(cell, "<") {
			cells[i] = `<c t="inlineStr"><is><t>` + cell + "</t></is></c>"
		}
	}
	return "<row>" + strings.Join(cells, "") + "</row>"
}

func open(t *testing.T, name, content string) (*table.File, error) {
	f, err := table.Open(filepath.Join(testenv.Folder(t, map[string]string{name: content}), name), table.Options{})
	if err == nil {
		t.Cleanup(f.Close)
	}
	return f, err
}

// lines returns the header and the rows, with bars between the cells.
func lines(t *testing.T, name, content string) ([]string, error) {
	f, err := open(t, name, content)
	if err != nil {
		return nil, err
	}
	all := []string{strings.Join(f.Header, "|")}
	err = f.Each(f.Places(f.Header), func(fields []string, _ int) error {
		all = append(all, strings.Join(fields, "|"))
		return nil
	})
	return all, err
}

func wantLines(t *testing.T, name, content string, want ...string) {
	t.Helper()
	got, err := lines(t, name, content)
	testenv.Must(t, err)
	if !slices.Equal(got, want) {
		t.Errorf("read %q, want %q", got, want)
	}
}

func TestCellsOfAWorkbook(t *testing.T) {
	for cell, want := range map[string]string{
		`<c><v>14.279999999999999</v></c>`:   "14.28",
		`<c s="1"><v>45351</v></c>`:          "2024-02-29",
		`<c s="1"><v>45351.75</v></c>`:       "2024-02-29 18:00:00",
		`<c s="2"><v>0.520833333333</v></c>`: "12:30:00",
		`<c s="3"><v>2134</v></c>`:           "02134",
		`<c s="4"><v>0.125</v></c>`:          "0.125",
		`<c s="5"><v>2.25</v></c>`:           "2.25",
		`<c t="b"><v>1</v></c>`:              "TRUE",
		`<c t="e"><v>#N/A</v></c>`:           "#N/A",
		`<c t="s"><v>0</v></c>`:              "good!",
		`<c><f>1+2</f><v>3</v></c>`:          "3",
		`<c t="str"><f>""</f><v></v></c>`:    "",
	} {
		wantLines(t, "a.xlsx", book(t, "", row("a", "b")+row("x", cell)), "a|b", "x|"+want)
	}
	mac := book(t, `<workbookPr date1904="1"/>`, row("a", "b")+row(`<c r="B2" s="1"><v>43889</v></c>`))
	wantLines(t, "a.xlsx", mac, "a|b", "|2024-02-29")
}

func TestTheTableIsFoundInAWorkbook(t *testing.T) {
	body := row("a", "b") + strings.Repeat(row("1", "x")+row(), 9)
	notes := row("Notes") + row("From the lab") + row("by", "Ann")
	want := append([]string{"a|b"}, slices.Repeat([]string{"1|x"}, 9)...)
	wantLines(t, "a.xlsx", book(t, "", notes, "", row("A title")+row()+body), want...)

	for content, want := range map[string]string{
		book(t, "", notes, body, body):                       `sheets ["S1" "S2"]`,
		book(t, "", body, row("a", "b")+row("2", "y")):       `sheets ["S0" "S1"]`,
		book(t, "", ""):                                      "every sheet is empty",
		book(t, "", notes, body+row("1", "<c><f>1</f></c>")): `sheet "S1", row 20: the formula in B20`,
		book(t, "", body+row(`<c t="s"><v>7</v></c>`)):       "damaged",
		book(t, "", body+row(`<c r="ZZZZ1"/>`)):              "damaged",
	} {
		_, err := lines(t, "a.xlsx", content)
		testenv.WantError(t, err, "a.xlsx", want)
	}
}

func TestBombsAreRefused(t *testing.T) {
	var archive bytes.Buffer
	out := zip.NewWriter(&archive)
	_, err := out.CreateRaw(&zip.FileHeader{Name: "xl/S0.xml", UncompressedSize64: 1 << 30})
	testenv.Must(t, err)
	testenv.Must(t, out.Close())
	_, err = open(t, "a.xlsx", archive.String())
	testenv.WantError(t, err, "unpacks to more than")

	// Gzipped files that are joined are one.
	megabyte := testenv.Gzip(strings.Repeat("x", 1<<20) + ",a\n")
	f, err := open(t, "a.csv.gz", testenv.Gzip("text,label\n")+strings.Repeat(megabyte, 300))
	testenv.Must(t, err)
	testenv.WantError(t, f.Each([]int{1}, func([]string, int) error { return nil }), "unpacks to more than")
}

func corrected(t *testing.T, name, content string, changes relabel.Changes) string {
	f, err := open(t, name, content)
	testenv.Must(t, err)
	var copied strings.Builder
	testenv.Must(t, table.Remember(f, []int{0, 1, 2}).Correct(&copied, "label", changes))
	return copied.String()
}

func TestACorrectedWorkbookKeepsTheRest(t *testing.T) {
	const first, later = `<c><f t="shared" si="0" ref="A2:A4">1</f><v>1</v></c>`, `<c><f t="shared" si="0"/><v>2</v></c>`
	const number = "<c><v>5</v></c>"
	content := book(t, "", row("Notes"), row("size", "label")+row(first, "a")+row(later, "b")+row(later, number))

	copied := corrected(t, "a.xlsx", content, relabel.Changes{1: "=c & d", 2: "6"})
	wantLines(t, "a.xlsx", copied, "size|label", "1|a", "2|=c & d", "2|6")
	parts := unzip(t, copied)
	if strings.Count(parts["xl/S1.xml"], "<f ") != 3 || !strings.Contains(parts["xl/S1.xml"], "<v>6</v>") ||
		parts["xl/S0.xml"] != unzip(t, content)["xl/S0.xml"] {
		t.Errorf("the copy has %q", parts)
	}

	copied = corrected(t, "a.xlsx", content, relabel.Changes{0: relabel.Drop})
	wantLines(t, "a.xlsx", copied, "size|label", "2|b", "2|5")
	if text := fmt.Sprint(unzip(t, copied)); strings.Contains(text, "<f ") || strings.Contains(text, "calcChain") {
		t.Errorf("the copy refers to a formula that has gone: %s", text)
	}
}

func unzip(t *testing.T, content string) map[string]string {
	return testenv.Unzip(t, testenv.Folder(t, map[string]string{"a.zip": content}), "a.zip")
}

func TestCorrectedTextKeepsItsFormat(t *testing.T) {
	changes := relabel.Changes{0: "b", 1: relabel.Drop}
	packed := corrected(t, "a.csv.gz", testenv.Gzip("size,label\n1,a\n2,b\n3,a\n"), changes)
	wantLines(t, "a.csv.gz", packed, "size|label", "1|b", "3|a")
	if got := corrected(t, "a.data", "size  label\n 1    a\n 2    b\n", changes); got != "size  label\n 1    b\n" {
		t.Errorf("the copy is %q", got)
	}
}

func TestAWorkbookIsWrittenBackAsCSV(t *testing.T) {
	f, err := open(t, "a.xlsx", book(t, "", row("text", "shop")+row("=1+1", "Ulm")))
	testenv.Must(t, err)
	origin := table.Remember(f, []int{0})
	testenv.Must(t, origin.Survey(t.Context()))
	var out strings.Builder
	added := table.Added{Names: []string{"label"}, Cells: func(int) []string { return []string{"good"} }}
	testenv.Must(t, origin.Write(&out, added))
	if out.String() != "\ufefftext,shop,label\n'=1+1,Ulm,good\n" {
		t.Errorf("wrote %q", &out)
	}
}

func TestCorrectedPartsStayParts(t *testing.T) {
	files := map[string]string{
		"part-0.jsonl":      `{"label":"a","x":1}` + "\n",
		"part-1.jsonl":      `{"label":"b"}` + "\n" + `{"label":"c"}` + "\n",
		".part-1.jsonl.crc": "crc",
	}
	f, err := table.Open(testenv.Folder(t, files), table.Options{})
	testenv.Must(t, err)
	defer f.Close()
	folder := t.TempDir()
	changes := relabel.Changes{1: relabel.Drop, 2: "a"}
	testenv.Must(t, table.Remember(f, []int{0, 1, 2}).CorrectParts(folder, "label", changes))
	first, second := testenv.Read(t, folder, "part-0.jsonl"), testenv.Read(t, folder, "part-1.jsonl")
	if first != files["part-0.jsonl"] || second != `{"label":"a"}`+"\n" {
		t.Errorf("the parts are %q and %q", first, second)
	}
}
