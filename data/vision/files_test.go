package vision_test

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"image"
	"image/color"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/data/vision"
	"github.com/curbench-go/curbench/internal/codec/imagefile"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
)

// grey16 makes a PNG of 32×32 pixels whose first ones have the levels, and the rest the first level.
func grey16(levels ...uint16) string {
	picture := image.NewGray16(image.Rect(0, 0, 32, 32))
	all := append(levels, slices.Repeat(levels[:1], 32*32-len(levels))...)
	picture.Pix, _ = binary.Append(nil, binary.BigEndian, all)
	return testenv.PNG(picture)
}

// floatTIFF makes one pixel.
func floatTIFF(value float32) string {
	file, _ := binary.Append([]byte("II*\x00\x0c\x00\x00\x00"), binary.LittleEndian, value)
	file = append(file, 7, 0)
	for _, tag := range [][2]uint16{{256, 1}, {257, 1}, {258, 32}, {262, 1}, {273, 8}, {279, 4}, {339, 3}} {
		file, _ = binary.Append(file, binary.LittleEndian, [6]uint16{tag[0], 3, 1, 0, tag[1]})
	}
	return string(file)
}

func load(t *testing.T, files map[string]string) *data.Dataset {
	t.Helper()
	d, err := testenv.LoadPath(t, testenv.Folder(t, files), data.Options{})
	testenv.Must(t, err)
	return d
}

func formOf(t *testing.T, d *data.Dataset) []byte {
	form, err := json.Marshal(d.Examples.(data.Portable).Form())
	testenv.Must(t, err)
	return form
}

func toPredict(t *testing.T, form []byte, files map[string]string) *data.Dataset {
	t.Helper()
	d, err := data.Read(t.Context(), data.Vision, data.Request{Path: testenv.Folder(t, files), Form: form})
	testenv.Must(t, err)
	d.Examples, err = d.Examples.(data.Portable).Conform(form)
	testenv.Must(t, err)
	return d
}

// reds returns that channel of the first pixels of each image.
func reds(d *data.Dataset, count int) (levels []byte) {
	for _, pixels := range d.Examples.(*vision.Set).Images {
		for i := range count {
			levels = append(levels, pixels[3*i])
		}
	}
	return levels
}

func TestDark16BitImagesAreScaled(t *testing.T) {
	for _, black := range []uint16{0, 4, 32000} {
		files := map[string]string{
			"a/1.png": grey16(black, black+400), "a/2.png": grey16(black+4, black+600),
			"b/1.png": grey16(black+8, black+1020), "b/2.png": testenv.PNG(plain(2, 2, image.White)),
		}
		d := load(t, files)
		if got := reds(d, 2); !slices.Equal(got, []byte{0, 100, 1, 150, 2, 255, 255, 255}) {
			t.Errorf("the levels are %v", got)
		}
		notice := fmt.Sprintf("3 images of more than 8 bits run from %d to %d", black, black+1020)
		if !strings.Contains(d.Summary(), notice) || len(d.Warnings) > 0 {
			t.Error(d.Summary())
		}
		old := toPredict(t, []byte(`{"side": 32}`), files)
		if reds(old, 2)[1] != byte((black+400)>>8) {
			t.Errorf("a net that was trained without a scale reads %v", reds(old, 2))
		}

		p := toPredict(t, formOf(t, d), map[string]string{"new.png": grey16(black+40, black+400)})
		if !slices.Equal(reds(p, 2), []byte{10, 100}) || len(p.Warnings) > 0 {
			t.Errorf("predict reads %v, and warns %q", reds(p, 2), p.Warnings)
		}
		p = toPredict(t, formOf(t, d), map[string]string{"new.png": grey16(black+40, 65535)})
		if !slices.Equal(reds(p, 2), []byte{10, 255}) || !strings.Contains(fmt.Sprint(p.Warnings), "clipped") {
			t.Errorf("predict reads %v, and warns %q", reds(p, 2), p.Warnings)
		}
	}
}

func TestFull16BitImagesStayAsTheyWere(t *testing.T) {
	files := map[string]string{
		"a/1.png": grey16(900, 50000), "a/2.png": grey16(901, 40000),
		"b/1.png": grey16(5000, 30000), "b/2.png": grey16(7000, 20000),
	}
	d := load(t, files)
	if !slices.Equal(reds(d, 2), []byte{3, 195, 3, 156, 19, 117, 27, 78}) || strings.Contains(d.Summary(), "bits") {
		t.Error(d.Summary())
	}
	p := toPredict(t, formOf(t, d), map[string]string{"dark.png": grey16(0, 1000)})
	if reds(p, 2)[1] != 3 || !strings.Contains(fmt.Sprint(p.Warnings), "fewer than 16 levels") {
		t.Errorf("predict reads %v, and warns %q", reds(p, 2), p.Warnings)
	}
}

func TestASaturatedPixelIsNamed(t *testing.T) {
	d := load(t, map[string]string{
		"a/1.png": grey16(0, 900), "a/2.png": grey16(300, 900),
		"b/1.png": grey16(600, 900), "b/hot.png": grey16(0, 65535),
	})
	warnings := fmt.Sprint(d.Warnings)
	if !strings.Contains(warnings, "3 of the 4") || !strings.Contains(warnings, "hot.png") {
		t.Error(warnings)
	}
}

func TestFloatImagesAreScaled(t *testing.T) {
	d := load(t, map[string]string{
		"a/1.tif": floatTIFF(-1e6), "a/2.tif": floatTIFF(float32(math.NaN())),
		"b/1.tif": floatTIFF(0), "b/2.tif": floatTIFF(4e6), "b/3.tif": floatTIFF(float32(math.Inf(1))),
	})
	if got := reds(d, 1); !slices.Equal(got, []byte{0, 0, 51, 255, 255}) {
		t.Errorf("the levels are %v", got)
	}
	files := map[string]string{"1.tif": floatTIFF(0), "2.tif": floatTIFF(1e6)}
	if got := reds(toPredict(t, formOf(t, d), files), 1); !slices.Equal(got, []byte{51, 102}) {
		t.Errorf("predict reads %v", got)
	}
	p := toPredict(t, []byte(`{"side": 32}`), files)
	if !slices.Equal(reds(p, 1), []byte{0, 255}) || !strings.Contains(fmt.Sprint(p.Warnings), "their own range") {
		t.Errorf("predict reads %v, and warns %q", reds(p, 1), p.Warnings)
	}
}

func TestUnreadableImages(t *testing.T) {
	good := map[string]string{}
	for i := range 8 {
		good[fmt.Sprintf("%d/%d.png", i%2, i)] = testenv.PNG(plain(1+i, 1, color.Gray{Y: byte(i)}))
	}
	files := map[string]string{"0/cut.png": good["0/0.png"][:45], "1/empty.jpg": "", "2/page.webp": "<html>"}
	for name, content := range good {
		files[name] = content
	}
	dir := testenv.Folder(t, files)
	_, err := testenv.LoadPath(t, dir, data.Options{})
	testenv.WantError(t, err, "3 of the 11", "cut.png", "empty.jpg", "page.webp", "--skip-unreadable")

	skip := data.Options{SkipUnreadable: true}
	d, err := testenv.LoadPath(t, dir, skip)
	testenv.Must(t, err)
	if d.Hash() != load(t, good).Hash() || len(d.Warnings) != 1 || !strings.Contains(d.Warnings[0], "skipped 3 images") {
		t.Error(d.Summary())
	}
	p, err := data.Read(t.Context(), data.Vision, data.Request{Path: dir, Options: skip, Form: formOf(t, d)})
	testenv.Must(t, err)
	if p.Examples.Len() != 8 || p.RowID(4) != "1/1.png" {
		t.Errorf("predict reads %d images, the fifth being %s", p.Examples.Len(), p.RowID(4))
	}
	_, err = testenv.LoadPath(t, testenv.Folder(t, map[string]string{"a/1.png": "", "b/1.png": ""}), skip)
	testenv.WantError(t, err, "no image can be read")
}

func TestOldRunsReadImagesAsInTheirTraining(t *testing.T) {
	type byPillow struct{ Files map[string][]byte }
	var cases map[string]byPillow
	fixture := testenv.Read(t, testenv.Root(), "internal", "codec", "imagefile", "testdata", "pictures.json")
	testenv.Must(t, json.Unmarshal([]byte(fixture), &cases))
	files := map[string]string{
		"a/fax.tif":    string(cases["tiff 1"].Files["group4"]),
		"a/lossy.webp": string(cases["lossy webp stark"].Files["webp"]),
		"b/plain.tif":  string(cases["tiff RGB"].Files["raw"]),
		"b/turned.png": string(cases["turned"].Files["PNG"]),
	}
	now := load(t, files)
	var first []byte
	for _, name := range slices.Sorted(maps.Keys(files)) {
		pixels, err := imagefile.ReadAsFirst(t.Context(), strings.NewReader(files[name]), 32)
		testenv.Must(t, err)
		first = append(first, pixels...)
	}
	images := func(d *data.Dataset) []byte { return slices.Concat(d.Examples.(*vision.Set).Images...) }
	if bytes.Equal(images(now), first) {
		t.Error("the images are not corrected")
	}
	if p := toPredict(t, formOf(t, now), files); !bytes.Equal(images(p), images(now)) || len(p.Warnings) > 0 {
		t.Errorf("a new run predicts on other pixels, or warns %q", p.Warnings)
	}
	p := toPredict(t, []byte(`{"side": 32}`), files)
	if !bytes.Equal(images(p), first) || !strings.Contains(fmt.Sprint(p.Warnings), "3 images stayed") {
		t.Errorf("an old run predicts on other pixels, or warns %q", p.Warnings)
	}
}
