package workbook

import (
	"archive/zip"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/curbench-go/curbench/internal/codec/relabel"
)

// edit puts a text in the place of an element.
type edit struct {
	span
	text string
}

// chainLink matches what refers to the list of the cells with formulas.
var chainLink = regexp.MustCompile(`<[^<>]*calcChain[^<>]*/>`)

// Correct copies the workbook with other values in one column of a sheet. The changes go by a row's Number.
// A row that is dropped is left empty, so that every formula still refers to the cells that it did.
func (b *Book) Correct(w io.Writer, sheet Sheet, column int, changes relabel.Changes) error {
	edits, err := b.editsOf(sheet, column, changes)
	if err != nil {
		return err
	}
	out := zip.NewWriter(w)
	for _, part := range b.archive.File {
		switch name := path.Base(part.Name); {
		case part.Name == sheet.part:
			err = b.rewrite(out, part.Name, func(content []byte) []byte { return apply(content, edits) })
		case name == "calcChain.xml": // it must list no cell that has lost its formula, and Excel makes it anew
		case name == "[Content_Types].xml" || name == "workbook.xml.rels":
			err = b.rewrite(out, part.Name, func(content []byte) []byte { return chainLink.ReplaceAll(content, nil) })
		default:
			err = out.Copy(part)
		}
		if err != nil {
			return err
		}
	}
	return out.Close()
}

func (b *Book) editsOf(sheet Sheet, column int, changes relabel.Changes) (edits []edit, err error) {
	rows, err := b.Rows(sheet)
	if err != nil {
		return nil, err
	}
	lost := map[string]bool{} // the shared formulas whose text has gone with its cell
	for {
		row, err := rows.Next()
		if errors.Is(err, io.EOF) {
			return edits, nil
		} else if err != nil {
			return nil, err
		}
		label, changed := changes[row.Number]
		for _, c := range row.cells {
			switch {
			case changed && label == relabel.Drop:
				edits = append(edits, edit{span: c.span})
			case changed && c.column == column:
				edits = append(edits, edit{c.span, b.cellWith(c, row.Number, label)})
			case lost[c.shared]: // it keeps its value
				edits = append(edits, edit{span: c.formula})
				continue
			default:
				continue
			}
			if c.holdsShared {
				lost[c.shared] = true
			}
		}
	}
}

// cellWith writes a label in the type and style of the cell that it replaces, or else as a text.
func (b *Book) cellWith(old cell, row int, label string) string {
	prefix := ""
	if old.name.Space != "" {
		prefix = old.name.Space + ":"
	}
	start := fmt.Sprintf(`<%sc r="%s"`, prefix, CellName(old.column, row))
	if style, err := strconv.Atoi(old.style); err == nil {
		start += fmt.Sprintf(` s="%d"`, style)
	}
	like := cell{kind: cmp.Or(old.kind, "n"), style: old.style, value: label}
	if like.kind == "b" {
		like.value = strconv.Itoa(slices.Index([]string{"FALSE", "TRUE"}, label))
	}
	if read, err := b.valueOf(like); err == nil && read == label && (like.kind == "n" || like.kind == "b") {
		return fmt.Sprintf(`%[1]s t="%[3]s"><%[2]sv>%[4]s</%[2]sv></%[2]sc>`, start, prefix, like.kind, like.value)
	}
	var text strings.Builder
	_ = xml.EscapeText(&text, []byte(escaped.ReplaceAllString(label, "_x005F$0")))
	return fmt.Sprintf(`%[1]s t="inlineStr"><%[2]sis><%[2]st>%[3]s</%[2]st></%[2]sis></%[2]sc>`, start, prefix, &text)
}

func apply(content []byte, edits []edit) (edited []byte) {
	var done int64
	for _, e := range edits {
		edited = append(edited, content[done:e.from]...)
		edited = append(edited, e.text...)
		done = e.to
	}
	return append(edited, content[done:]...)
}

func (b *Book) rewrite(out *zip.Writer, part string, change func([]byte) []byte) error {
	content, err := fs.ReadFile(b.archive, part)
	if err != nil {
		return err
	}
	file, err := out.Create(part)
	if err != nil {
		return err
	}
	_, err = file.Write(change(content))
	return err
}
