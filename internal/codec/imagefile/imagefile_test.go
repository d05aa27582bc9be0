package imagefile_test

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/color"
	"image/jpeg"
	"io"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/curbench-go/curbench/internal/codec/imagefile"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
)

// byPillow is files that hold one picture, with the pixels that Pillow reads.
type byPillow struct {
	Pixels []byte
	Files  map[string][]byte
}

const side = 18

func section(content []byte) *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader(content), 0, int64(len(content)))
}

// read scales an image of more than 8 bits by its own range.
func read(t *testing.T, content []byte, side int) (imagefile.Picture, error) {
	p, err := imagefile.Read(t.Context(), section(content), side, nil)
	if err == nil && p.Span != nil {
		return imagefile.Read(t.Context(), section(content), side, p.Span)
	}
	return p, err
}

func meanDistance(a, b []byte) (mean float64) {
	for i := range a {
		mean += math.Abs(float64(a[i])-float64(b[i])) / float64(len(a))
	}
	return mean
}

func TestFilesAsPillowReadsThem(t *testing.T) {
	for kind, c := range testenv.Fixture[byPillow](t, "pictures") {
		tolerance := 0.5 // for rounding
		if strings.HasPrefix(kind, "lossy") {
			tolerance = 2 // libwebp interpolates the chroma
		}
		for name, content := range c.Files {
			p, err := read(t, content, side)
			if err != nil {
				t.Errorf("%s, %s: %v", kind, name, err)
			} else if distance := meanDistance(c.Pixels, p.Pixels); distance > tolerance {
				t.Errorf("%s, %s is %.2f levels from Pillow's", kind, name, distance)
			}
		}
	}
}

func TestOnlyCorrectedFilesChange(t *testing.T) {
	for kind, c := range testenv.Fixture[byPillow](t, "pictures") {
		faulty := kind == "turned" || strings.HasPrefix(kind, "lossy")
		for name, content := range c.Files {
			first, err := imagefile.ReadAsFirst(t.Context(), bytes.NewReader(content), 32)
			if err != nil {
				continue
			}
			p, err := imagefile.Read(t.Context(), section(content), 32, nil)
			testenv.Must(t, err)
			want := faulty || kind == "tiff 1" && strings.HasPrefix(name, "group")
			if changed := !bytes.Equal(first, p.Pixels); changed != want || p.Corrected != want {
				t.Errorf("%s, %s: changed is %v, and corrected %v", kind, name, changed, p.Corrected)
			}
		}
	}
}

// exif makes a block with one tag.
func exif(orientation byte) string {
	return "MM\x00*\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00" + string([]byte{orientation}) +
		"\x00\x00\x00\x00\x00\x00"
}

func jpegSegment(content string) string {
	return string(binary.BigEndian.AppendUint16([]byte("\xff\xe1"), uint16(len(content)+2))) + content
}

func pngChunk(name, content string) string {
	chunk := append(binary.BigEndian.AppendUint32(nil, uint32(len(content))), name+content...)
	return string(binary.BigEndian.AppendUint32(chunk, crc32.ChecksumIEEE(chunk[4:])))
}

func TestEachOrientation(t *testing.T) {
	// The stored quarters are a, b above c, d, and get lighter in that order.
	stored := image.NewGray(image.Rect(0, 0, 64, 32))
	for i := range stored.Pix {
		stored.Pix[i] = byte(80 * (i%64/32 + 2*(i/64/16)))
	}
	var encoded strings.Builder
	testenv.Must(t, jpeg.Encode(&encoded, stored, nil))
	photo, png := encoded.String(), testenv.PNG(stored)
	xmp := jpegSegment("http://ns.adobe.com/xap/1.0/\x00" + strings.Repeat(" ", 9000))
	const header, end = 33, 12 // of a PNG

	for orientation, want := range []string{
		"abcd", "abcd", "badc", "dcba", "cdab", "acbd", "cadb", "dbca", "bdac", "abcd",
	} {
		block := exif(byte(orientation))
		segment, chunk := jpegSegment("Exif\x00\x00"+block), pngChunk("eXIf", block)
		for name, content := range map[string]string{
			"JPEG":                  photo[:2] + segment + photo[2:],
			"JPEG, XMP first":       photo[:2] + xmp + segment + photo[2:],
			"JPEG, padded":          photo[:2] + "\xff\xff" + segment + photo[2:],
			"PNG":                   png[:header] + chunk + png[header:],
			"PNG, after the pixels": png[:len(png)-end] + chunk + png[len(png)-end:],
			"PNG, JPEG's prefix":    png[:header] + pngChunk("eXIf", "Exif\x00\x00"+block) + png[header:],
		} {
			p, err := read(t, []byte(content), 8)
			testenv.Must(t, err)
			got := ""
			for _, corner := range []int{0, 7, 56, 63} {
				got += string(rune('a' + (int(p.Pixels[3*corner])+40)/80))
			}
			if got != want {
				t.Errorf("%s with the orientation %d shows %s, not %s", name, orientation, got, want)
			}
			if name == "JPEG" {
				first, _ := imagefile.ReadAsFirst(t.Context(), strings.NewReader(content), 8)
				if !bytes.Equal(first, p.Pixels) {
					t.Errorf("the orientation %d changed a JPEG that was read right", orientation)
				}
			}
		}
	}
}

func TestWebPWithJPEGsPrefix(t *testing.T) {
	c := testenv.Fixture[byPillow](t, "pictures")["turned"]
	pixels, _, _ := bytes.Cut(c.Files["WEBP"], []byte("EXIF"))
	content := slices.Concat(pixels, []byte("EXIF\x20\x00\x00\x00Exif\x00\x00"+exif(6)))
	binary.LittleEndian.PutUint32(content[4:], uint32(len(content)-8))
	p, err := read(t, content, side)
	testenv.Must(t, err)
	if !bytes.Equal(p.Pixels, c.Pixels) {
		t.Error("it was not turned")
	}
}

func TestDamagedEXIFLeavesTheImage(t *testing.T) {
	png := testenv.PNG(image.NewGray(image.Rect(0, 0, 2, 2)))
	for length := range len(exif(6)) - 4 {
		p, err := read(t, []byte(png[:33]+pngChunk("eXIf", exif(6)[:length])+png[33:]), 2)
		if err != nil || p.Corrected {
			t.Errorf("with %d bytes of EXIF, turned is %v and the error %v", length, p.Corrected, err)
		}
	}
}

func TestTransparentSamplesAreOutsideTheSpan(t *testing.T) {
	m := image.NewNRGBA64(image.Rect(0, 0, 2, 2))
	m.SetNRGBA64(0, 0, color.NRGBA64{100, 200, 600, 65535})
	m.SetNRGBA64(1, 0, color.NRGBA64{65535, 0, 0, 0})
	p, err := read(t, []byte(testenv.PNG(m)), 2)
	testenv.Must(t, err)
	if want := []byte{0, 51, 255, 255, 255, 255}; !bytes.Equal(p.Pixels[:6], want) {
		t.Errorf("the span is %v, and the first line %v", p.Span, p.Pixels[:6])
	}
}

func FuzzRead(f *testing.F) {
	cases := testenv.Fixture[byPillow](f, "pictures")
	for _, kind := range slices.Sorted(maps.Keys(cases)) {
		for _, name := range slices.Sorted(maps.Keys(cases[kind].Files)) {
			f.Add(cases[kind].Files[name])
		}
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		if p, err := read(t, content, 4); err == nil && len(p.Pixels) != 4*4*3 {
			t.Errorf("there are %d bytes", len(p.Pixels))
		}
	})
}
