package report

import (
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/plot/vg"

	"github.com/curbench-go/curbench/internal/testkit/testenv"
)

func TestFiguresTellNamesApart(t *testing.T) {
	long := strings.Repeat("long ", 12)
	for _, names := range [][2]string{{long + "a", long + "b"}, {"метод", "поиск"}, {"方法", "課程"}} {
		for _, format := range []string{"svg", "png"} {
			var pictures [2]string
			for i, name := range names {
				dir, r := t.TempDir(), reportOf(slices.Concat(seeds("d", "base", 0.5), seeds("d", name, 0.6)))
				testenv.Must(t, r.SaveFigures(dir, format))
				pictures[i] = testenv.Read(t, dir, "d_gcn_gain."+format)
			}
			if pictures[0] == pictures[1] {
				t.Errorf("as %s, %q look the same", format, names)
			}
		}
	}
}

func TestALetterOfAPDFStandsOnItsLine(t *testing.T) {
	face := ourFace()
	var right, top vg.Length
	for _, part := range outline(face, vg.Point{X: 10, Y: 20}, 'Ж') {
		right, top = max(right, part.Pos.X), max(top, part.Pos.Y)
	}
	// A capital of Liberation Sans is 0.69 of its size high.
	if width := face.Width("Ж"); right < 10+0.9*width || right > 10+width || top < 20.68 || top > 20.70 {
		t.Errorf("the letter reaches to %v, %v", right, top)
	}
}

func TestACaptionNamesADashedLineOnlyIfThereIsOne(t *testing.T) {
	of := func(method string) []*run {
		return slices.Concat(seeds("d", method, 0.5), seeds("d-noise-0.4", method, 0.4))
	}
	for name, runs := range map[string][]*run{
		"base alone": of("base"),
		"no base":    of("m"),
		"both":       slices.Concat(of("base"), of("m")),
		"base from a file of scores": slices.Concat(
			each(seeds("d", "base", 0.5), func(r *run) { r.epochs = nil }), seeds("d", "m", 0.6)),
	} {
		for _, f := range reportOf(runs).figures(forViewer) {
			dashed := strings.Contains(string(f.inline().Panels[0]), "stroke-dasharray")
			isForest := strings.HasSuffix(f.name, "gain") // its dashed line is 0
			if !isForest && dashed != strings.Contains(f.caption, "dashed") {
				t.Errorf("%s: %s has the caption %q", name, f.name, f.caption)
			}
		}
	}
}
