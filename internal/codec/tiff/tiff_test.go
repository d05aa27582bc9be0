package tiff

import (
	"encoding/binary"
	"image"
	"image/color"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/curbench-go/curbench/internal/testkit/testenv"
)

type tags map[int][]uint32

// decode reads a big-endian TIFF of 3×2 pixels that is made of the samples, at the offset 8, and the tags.
func decode(samples string, more tags) (image.Image, error) {
	all := tags{tagWidth: {3}, tagHeight: {2}, tagBits: {8}, tagPhotometric: {blackIsZero},
		tagStripOffsets: {8}, tagStripLengths: {uint32(len(samples))}}
	maps.Copy(all, more)
	order := binary.BigEndian
	file, entries := []byte("MM\x00*...."+samples), order.AppendUint16(nil, uint16(len(all)))
	for _, tag := range slices.Sorted(maps.Keys(all)) {
		const long = 4
		values := all[tag]
		entries = order.AppendUint16(order.AppendUint16(entries, uint16(tag)), long)
		entries = order.AppendUint32(entries, uint32(len(values)))
		if len(values) == 1 {
			entries = order.AppendUint32(entries, values[0])
		} else {
			entries = order.AppendUint32(entries, uint32(len(file)))
			file, _ = binary.Append(file, order, values)
		}
	}
	order.PutUint32(file[4:], uint32(len(file)))
	content := strings.NewReader(string(file) + string(entries))
	page, err := Open(io.NewSectionReader(content, 0, content.Size()))
	if err != nil {
		return nil, err
	}
	return page.Decode()
}

func TestLayoutsThatPillowDoesNotWrite(t *testing.T) {
	for name, c := range map[string]struct {
		samples string
		tags    tags
		last    color.NRGBA
	}{
		"planes": {"rrrrrRgggggGbbbbbB", tags{
			tagPhotometric: {rgb}, tagSamples: {3}, tagPlanar: {2},
			tagStripOffsets: {8, 14, 20}, tagStripLengths: {6, 6, 6},
		}, color.NRGBA{'R', 'G', 'B', 255}},
		"tiles": {"aabbddee" + "cc..FA..", tags{
			tagSamples: {2}, tagExtraSamples: {plainAlpha}, tagTileWidth: {2}, tagTileHeight: {2},
			tagTileOffsets: {8, 16}, tagTileLengths: {8, 8},
		}, color.NRGBA{'F', 'F', 'F', 'A'}},
		"4 bits, white is zero": {"\x01\x20\x34\x50", tags{tagBits: {4}, tagPhotometric: {whiteIsZero}},
			color.NRGBA{170, 170, 170, 255}},
		"a palette of 2 bits": {"\x00\x08", tags{
			tagBits: {2}, tagPhotometric: {palette}, tagColourMap: {2: 0x1111, 6: 0x2222, 10: 0x3333, 11: 0},
		}, color.NRGBA{0x11, 0x22, 0x33, 255}},
	} {
		picture, err := decode(c.samples, c.tags)
		testenv.Must(t, err)
		if got := picture.At(2, 1); got != c.last {
			t.Errorf("%s: the last pixel is %v, not %v", name, got, c.last)
		}
	}
}

func TestSignedSamples(t *testing.T) {
	picture, err := decode("..........\xfc\x18", tags{tagBits: {16}, tagSampleFormat: {signedSamples}})
	testenv.Must(t, err)
	numbers := picture.(*Numbers)
	if colour, _ := numbers.Values(2, 1); colour != [3]float64{-1000, -1000, -1000} || numbers.Is16Bit() {
		t.Errorf("the last pixel is %v", colour)
	}
}

func TestWhatIsNotReadIsNamed(t *testing.T) {
	for cause, more := range map[string]tags{
		"the colour space 8":        {tagPhotometric: {8}},
		"13 bands":                  {tagSamples: {13}},
		"12 bits":                   {tagBits: {12}},
		"two dimensions":            {tagBits: {1}, tagCompression: {group3}, tagGroup3Options: {1}},
		"subsampled":                {tagPhotometric: {yCbCr}, tagSamples: {3}},
		"the compression 50000":     {tagSamples: {2}, tagCompression: {50000}},
		"unexpected EOF":            {tagSamples: {2}},
		"lacks some of its strips":  {tagSamples: {2}, tagRowsPerStrip: {1}},
		"tiles do not fit its size": {tagSamples: {2}, tagTileWidth: {1 << 30}, tagTileHeight: {16}},
	} {
		_, err := decode("abcdef", more)
		testenv.WantError(t, err, cause)
	}
}
