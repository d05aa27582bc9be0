// Package workbook reads the values in Excel's .xlsx files (ECMA-376, part 1), a row at a time, and changes
// some in a copy. A table is opened several times for its first rows, so no sheet is loaded whole.
package workbook

import (
	"archive/zip"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/curbench-go/curbench/internal/declare/limit"
)

// Book is an open workbook.
type Book struct {
	// Sheets has those that are not hidden, in their order.
	Sheets []Sheet

	archive  *zip.Reader
	texts    []string       // that the cells share
	formats  []numberFormat // by a cell's style
	from1904 bool           // days count from then, as on old Macs
}

// Sheet is a worksheet.
type Sheet struct {
	Name string
	part string
}

// compoundFile starts an .xls, and an .xlsx that has a password.
const compoundFile = "\xd0\xcf\x11\xe0"

// Open reads all that the sheets share.
func Open(file io.ReaderAt, size int64) (*Book, error) {
	start := make([]byte, len(compoundFile))
	if _, _ = file.ReadAt(start, 0); string(start) == compoundFile {
		return nil, errors.New("the workbook has a password, or is an .xls by another name; " +
			"save it as .xlsx without a password, or as CSV")
	}
	archive, err := zip.NewReader(file, size)
	if err != nil {
		return nil, damaged(err)
	}
	// The zip package fails in a part that is longer than it claims.
	unpacked := 0.0
	for _, part := range archive.File {
		unpacked += float64(part.UncompressedSize64)
	}
	if err := limit.CheckUnpacked("it", size, unpacked); err != nil {
		return nil, err
	}
	b := &Book{archive: archive}
	if err := b.read(); err != nil {
		return nil, damaged(err)
	}
	return b, nil
}

func damaged(err error) error {
	//nolint:errorlint // an io.EOF here is no end
	return fmt.Errorf("the file is cut short, damaged or not a workbook (%v)", err)
}

func (b *Book) read() error {
	links, err := b.linksOf("")
	if err != nil {
		return err
	}
	main := slices.IndexFunc(links, func(l link) bool { return l.Type == "officeDocument" })
	if main < 0 {
		return errors.New("it holds no document")
	}
	var book struct {
		Properties struct {
			From1904 bool `xml:"date1904,attr"`
		} `xml:"workbookPr"`
		Sheets []struct {
			Name  string `xml:"name,attr"`
			State string `xml:"state,attr"`
			Link  string `xml:"id,attr"`
		} `xml:"sheets>sheet"`
	}
	if err := b.decode(links[main].Target, &book); err != nil {
		return err
	}
	b.from1904 = book.Properties.From1904
	if links, err = b.linksOf(links[main].Target); err != nil {
		return err
	}
	worksheets := map[string]string{}
	for _, l := range links {
		switch l.Type {
		case "worksheet":
			worksheets[l.ID] = l.Target
		case "sharedStrings":
			err = b.readTexts(l.Target)
		case "styles":
			err = b.readFormats(l.Target)
		}
		if err != nil {
			return err
		}
	}
	for _, sheet := range book.Sheets {
		if part, ok := worksheets[sheet.Link]; ok && (sheet.State == "" || sheet.State == "visible") {
			b.Sheets = append(b.Sheets, Sheet{sheet.Name, part})
		}
	}
	return nil
}

// link leads from one part of the archive to another.
type link struct {
	ID     string `xml:"Id,attr"`
	Type   string `xml:",attr"`
	Target string `xml:",attr"`
}

// linksOf returns those of a part, or for "" of the archive, with the last word of each type and the whole
// name of each target.
func (b *Book) linksOf(part string) ([]link, error) {
	var list struct {
		Links []link `xml:"Relationship"`
	}
	folder, name := path.Split(part)
	err := b.decode(folder+"_rels/"+name+".rels", &list)
	for i := range list.Links {
		l := &list.Links[i]
		l.Type = path.Base(l.Type)
		var absolute bool
		if l.Target, absolute = strings.CutPrefix(l.Target, "/"); !absolute {
			l.Target = path.Join(folder, l.Target)
		}
	}
	return list.Links, err
}

func (b *Book) decode(part string, into any) error {
	file, err := b.archive.Open(part)
	if err != nil {
		return err
	}
	defer file.Close()
	return xml.NewDecoder(file).Decode(into)
}

func (b *Book) readTexts(part string) error {
	file, err := b.archive.Open(part)
	if err != nil {
		return err
	}
	defer file.Close()
	decoder := xml.NewDecoder(file)
	for {
		token, err := decoder.RawToken()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if start, ok := token.(xml.StartElement); ok && start.Name.Local == "si" {
			var text cell
			if err := text.readContent(decoder); err != nil {
				return err
			}
			b.texts = append(b.texts, unescape(text.value))
		}
	}
}

func (b *Book) readFormats(part string) error {
	type format struct {
		ID   int    `xml:"numFmtId,attr"`
		Code string `xml:"formatCode,attr"`
	}
	var styles struct {
		Formats []format `xml:"numFmts>numFmt"`
		OfCells []format `xml:"cellXfs>xf"`
	}
	if err := b.decode(part, &styles); err != nil {
		return err
	}
	own := map[int]numberFormat{}
	for _, f := range styles.Formats {
		own[f.ID] = parseFormat(f.Code)
	}
	for _, style := range styles.OfCells {
		f, ok := own[style.ID]
		if !ok {
			f = builtInFormat(style.ID)
		}
		b.formats = append(b.formats, f)
	}
	return nil
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

// item returns the element of a list that a cell gives the number of.
func item[T any](list []T, number string) (found T, ok bool) {
	at, err := strconv.Atoi(strings.TrimSpace(number))
	if err != nil || at < 0 || at >= len(list) {
		return found, false
	}
	return list[at], true
}
