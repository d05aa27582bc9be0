package vision_test

import (
	"encoding/base64"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/color"
	"image/draw"
	"image/gif"
	"image/jpeg"
	"image/png"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"golang.org/x/image/bmp"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/data/vision"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
)

func plain(width, height int, c color.Color) *image.NRGBA {
	picture := image.NewNRGBA(image.Rect(0, 0, width, height))
	draw.Draw(picture, picture.Rect, image.NewUniform(c), image.Point{}, draw.Src)
	return picture
}

func TestImageFolders(t *testing.T) {
	red, files := plain(50, 20, color.NRGBA{255, 0, 0, 255}), map[string]string{}
	for ending, encode := range map[string]func(io.Writer, image.Image) error{
		"PNG": png.Encode, "bmp": bmp.Encode,
		"jpg": func(w io.Writer, m image.Image) error { return jpeg.Encode(w, m, nil) },
		"gif": func(w io.Writer, m image.Image) error { return gif.Encode(w, m, nil) },
	} {
		var content strings.Builder
		testenv.Must(t, encode(&content, red))
		files["Train/red/a."+ending] = content.String()
	}
	// One red pixel, without loss.
	webp, _ := base64.StdEncoding.DecodeString("UklGRhwAAABXRUJQVlA4TA8AAAAvAAAAAAcQ/Y/+ByKi/wEA")
	files["Train/red/deeper/a.webp"], files["val/RED /b.png"] = string(webp), testenv.PNG(red)
	files["Train/white/clear.png"], files["val/white/gray.png"] = testenv.PNG(plain(32, 32, color.NRGBA{})), testenv.PNG(&image.Gray{Pix: []byte{255}, Stride: 1, Rect: image.Rect(0, 0, 1, 1)})
	files["Train/red/.DS_Store"], files["Train/white/._clear.png"], files["Train/Thumbs.db"], files["labels.csv"] = "", "", "", ""

	d, err := testenv.LoadPath(t, testenv.Folder(t, files), data.Options{ImageSize: 64, Augment: "crop"})
	testenv.Must(t, err)
	set := d.Examples.(*vision.Set)
	if !slices.Equal(d.Classes, []string{"red", "white"}) || d.Sizes() != (data.Sizes{Train: 5, Valid: 1, Test: 2}) || set.Flip || !set.Crop ||
		!strings.Contains(d.Summary(), "skipped 4 files") {
		t.Fatal(d.Summary())
	}
	for row, pixels := range set.Images {
		if want := byte(255 * d.Labels[row]); len(pixels) != 64*64*3 || pixels[300] < 253 || pixels[301] != want || pixels[302] != want {
			t.Errorf("%s has %d bytes, and the colour %v", d.RowID(row), len(pixels), pixels[300:303])
		}
	}
	// One of the six training images is white.
	if fitted := set.Fit(d.Train).(*vision.Set); math.Abs(fitted.Mean[1]-1.0/6) > 1e-9 || math.Abs(fitted.Std[1]-math.Sqrt(5)/6) > 1e-9 {
		t.Errorf("green has the mean %v and the deviation %v", fitted.Mean[1], fitted.Std[1])
	}
}

func TestBadImagesNameTheFile(t *testing.T) {
	small := testenv.PNG(plain(2, 2, color.Black))
	huge := []byte(small)
	copy(huge[16:], "\x00\x00\xc3\x50\x00\x00\xc3\x50")
	binary.BigEndian.PutUint32(huge[29:], crc32.ChecksumIEEE(huge[12:29]))
	for content, cause := range map[string]string{small[:40]: "cannot decode", "": "cannot decode", string(huge): "50000×50000"} {
		_, err := testenv.LoadPath(t, testenv.Folder(t, map[string]string{"a/1.png": small, "b/1.png": small, "b/2.png": content}), data.Options{})
		testenv.WantError(t, err, "2.png", cause)
	}
	_, err := testenv.LoadPath(t, testenv.Folder(t, map[string]string{"1.png": small, "2.png": small}), data.Options{})
	testenv.WantError(t, err, "a folder of images for each class")
}

func TestIDX(t *testing.T) {
	const images, labels = "\x00\x00\x08\x03\x00\x00\x00\x03\x00\x00\x00\x01\x00\x00\x00\x01\x0a\x14\x1e", "\x00\x00\x08\x01\x00\x00\x00\x03\x07\x02\x07"
	load := func(test string) (*data.Dataset, error) {
		return testenv.LoadPath(t, testenv.Folder(t, map[string]string{
			"train-images-idx3-ubyte.gz": testenv.Gzip(images), "train-labels-idx1-ubyte.gz": testenv.Gzip(labels),
			"t10k-images.idx3-ubyte": test, "t10k-labels.idx1-ubyte": labels,
		}), data.Options{})
	}
	d, err := load(images)
	testenv.Must(t, err)
	if set := d.Examples.(*vision.Set); set.Images[4][99] != 20 || set.Crop || !slices.Equal(d.Labels, []int{1, 0, 1, 1, 0, 1}) || !slices.Equal(d.Test, []int{3, 4, 5}) {
		t.Error(d.Summary())
	}
	for content, cause := range map[string]string{
		images[:18]: "cut short", images + "x": "goes on", labels: "not an IDX file", strings.Replace(images, "\x00\x00\x00\x03", "\x7f\x00\x00\x00", 1): "limit",
	} {
		_, err := load(content)
		testenv.WantError(t, err, "t10k-images", cause)
	}
}
