package report

import (
	"fmt"
	"strings"

	"github.com/mattn/go-runewidth"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgpdf"

	"github.com/curbench-go/curbench/internal/message/chart"
)

// lettering makes a user's name fit for a figure. It breaks a long one into lines, and cuts nothing.
type lettering func(name string) string

// nameWidth is that of a panel's title, in letters.
const nameWidth = 28

func inLines(name string) []string {
	words := strings.TrimSpace(wrap("", name, nameWidth))
	return strings.Split(runewidth.Wrap(words, nameWidth), "\n")
}

// extraLines returns how many lines the longest of some rows' names has below its first.
func (letter lettering) extraLines(rows []*Row) (most vg.Length) {
	for _, r := range rows {
		most = max(most, vg.Length(strings.Count(letter(r.name()), "\n")))
	}
	return most
}

const lineHeight = 11

func ourFace() font.Face { return font.DefaultCache.Lookup(chart.Sans(1), 1) }

func hasGlyph(face font.Face, letter rune) bool {
	glyph, _ := face.Face.GlyphIndex(nil, letter)
	return glyph != 0
}

// forViewer is for SVG, whose viewer finds a font for the letters that ours lacks. Those are taken to be
// squares, and spaces that are not drawn keep room for them.
func forViewer(name string) string {
	face, lines := ourFace(), inLines(name)
	for i, line := range lines {
		var short vg.Length
		for _, letter := range line {
			if !hasGlyph(face, letter) {
				short += face.Font.Size - face.Width(string(letter))
			}
		}
		lines[i] += strings.Repeat(" ", max(int(short/face.Width(" ")+0.5), 0))
	}
	return strings.Join(lines, "\n")
}

// inOurFont is for PDF and PNG. The font has Latin, Greek, Cyrillic and Hebrew, and other letters become
// their numbers.
func inOurFont(name string) string {
	face := ourFace()
	var spelled strings.Builder
	for _, letter := range printable(name) {
		if hasGlyph(face, letter) {
			spelled.WriteRune(letter)
		} else {
			fmt.Fprintf(&spelled, "[%U]", letter)
		}
	}
	return strings.Join(inLines(spelled.String()), "\n")
}

// pdfCanvas draws the outlines of text beyond ASCII, since package vgpdf knows one code page.
type pdfCanvas struct{ *vgpdf.Canvas }

func (c pdfCanvas) FillString(face font.Face, at vg.Point, text string) {
	if !strings.ContainsFunc(text, func(letter rune) bool { return letter > '~' }) {
		c.Canvas.FillString(face, at, text)
		return
	}
	for _, letter := range text {
		c.Fill(outline(face, at, letter))
		at.X += face.Width(string(letter))
	}
}

func outline(face font.Face, at vg.Point, letter rune) (path vg.Path) {
	em := fixed.Int26_6(face.Face.UnitsPerEm())
	scale := face.Font.Size / vg.Length(em)
	glyph, _ := face.Face.GlyphIndex(nil, letter)
	segments, _ := face.Face.LoadGlyph(nil, glyph, em, nil)
	var pen vg.Point
	for _, s := range segments {
		points := mapped(s.Args[:], func(p fixed.Point26_6) vg.Point {
			return vg.Point{X: at.X + scale*vg.Length(p.X), Y: at.Y - scale*vg.Length(p.Y)}
		})
		switch s.Op {
		case sfnt.SegmentOpMoveTo:
			pen = points[0]
			path.Move(pen)
		case sfnt.SegmentOpLineTo:
			pen = points[0]
			path.Line(pen)
		default: // TrueType's curves are quadratic, and PDF's cubic
			toward := func(end vg.Point) vg.Point { return end.Add(points[0].Sub(end).Scale(2.0 / 3)) }
			path.CubeTo(toward(pen), toward(points[1]), points[1])
			pen = points[1]
		}
	}
	return path
}
