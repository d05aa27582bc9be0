// Package tiff decodes the first page of a TIFF. It leaves to x/image the kinds that it reads, and
// adds the others that Pillow and tifffile commonly write: JPEG compression, CMYK, YCbCr, grey with
// opacity, separate planes, and signed, 32-bit and floating-point samples.
package tiff

import (
	"errors"
	"fmt"
	"image"
	"io"
	"slices"

	baseline "golang.org/x/image/tiff"
)

// The values of tagCompression.
const (
	uncompressed = 1
	group3       = 3
	group4       = 4
	lzwCodes     = 5
	jpegStreams  = 7
	deflate      = 8
	packBits     = 32773
	oldDeflate   = 32946
)

// The values of tagPhotometric.
const (
	whiteIsZero = 0
	blackIsZero = 1
	rgb         = 2
	palette     = 3
	cmyk        = 5
	yCbCr       = 6
)

// The values of tagSampleFormat.
const (
	unsignedSamples = 1
	signedSamples   = 2
	floatSamples    = 3
)

// The values of tagExtraSamples that stand for opacity.
const (
	multipliedAlpha = 1 // the colours have been multiplied by it
	plainAlpha      = 2
)

// colourSamples gives how many samples make a colour, by tagPhotometric.
var colourSamples = map[int]int{whiteIsZero: 1, blackIsZero: 1, palette: 1, rgb: 3, yCbCr: 3, cmyk: 4}

// Starts reports whether a file's first bytes are those of a TIFF or a BigTIFF.
func Starts(start []byte) bool {
	return len(start) >= 4 &&
		slices.Contains([]string{"II*\x00", "MM\x00*", "II+\x00", "MM\x00+"}, string(start[:4]))
}

// Page is an image whose pixels have not been read yet.
type Page struct {
	Width, Height int

	tags                     *directory
	compression, photometric int
	samples                  int // of a pixel
	bits, format             int // of a sample
	extra                    int // what the sample after the colours means
	planar                   bool
}

// Open reads the first page's tags.
func Open(file *io.SectionReader) (*Page, error) {
	tags, err := readDirectory(file)
	if err != nil {
		return nil, err
	}
	p := &Page{
		Width:       tags.value(tagWidth, 0),
		Height:      tags.value(tagHeight, 0),
		tags:        tags,
		compression: tags.value(tagCompression, uncompressed),
		photometric: tags.value(tagPhotometric, whiteIsZero),
		samples:     tags.value(tagSamples, max(1, len(tags.values(tagBits, mostSamples)))),
		bits:        tags.value(tagBits, 1),
		format:      tags.value(tagSampleFormat, unsignedSamples),
		extra:       tags.value(tagExtraSamples, 0),
	}
	p.planar = p.samples > 1 && tags.value(tagPlanar, 1) == 2
	return p, nil
}

// Decode reads the pixels. The caller must have limited the page's size.
func (p *Page) Decode() (image.Image, error) {
	if !p.isBaseline() {
		if err := p.check(); err != nil {
			return nil, err
		}
		return p.decodeOther()
	}
	picture, err := baseline.Decode(io.NewSectionReader(p.tags.file, 0, p.tags.file.Size()))
	if err != nil && p.compression == group3 && p.tags.value(tagGroup3Options, 0) != 0 {
		return nil, unsupported("Group 3 lines that are padded or coded in two dimensions")
	}
	if err != nil {
		return nil, err
	}
	if grey, ok := picture.(*image.Gray); ok && p.IsNegativeFax() {
		for i, level := range grey.Pix {
			grey.Pix[i] = ^level
		}
	}
	return picture, nil
}

// IsNegativeFax reports whether the runs that the fax code calls white are black, as in Pillow's
// files. x/image paints them white whatever the tags say.
func (p *Page) IsNegativeFax() bool {
	return (p.compression == group3 || p.compression == group4) && p.photometric == blackIsZero
}

func (p *Page) isBaseline() bool {
	if p.compression == jpegStreams || p.format != unsignedSamples || p.planar {
		return false
	}
	whole := p.bits == 8 || p.bits == 16
	switch p.photometric {
	case whiteIsZero, blackIsZero, palette:
		return p.samples == 1 && (whole || p.bits == 1)
	case rgb:
		return whole && (p.samples == 3 || p.samples == 4 && p.hasAlpha())
	}
	return false
}

func (p *Page) hasAlpha() bool {
	return p.samples > colourSamples[p.photometric] && (p.extra == multipliedAlpha || p.extra == plainAlpha)
}

// mostSamples is that of CMYK with opacity.
const mostSamples = 5

// check names what decodeOther cannot read.
func (p *Page) check() error {
	colours := colourSamples[p.photometric]
	spacing := p.tags.values(tagChromaSpacing, 2)
	sizes := map[int][]int{
		unsignedSamples: {1, 2, 4, 8, 16, 32},
		signedSamples:   {8, 16, 32},
		floatSamples:    {32, 64},
	}
	differs := func(bits int64) bool { return bits != int64(p.bits) }
	measured := p.photometric == whiteIsZero || p.photometric == blackIsZero || p.photometric == rgb
	switch {
	case colours == 0:
		return unsupported("the colour space %d", p.photometric)
	case p.samples < colours:
		return errors.New("the TIFF has too few samples for its colour space")
	case p.samples > colours+1:
		return unsupported("%d bands", p.samples)
	case !slices.Contains(sizes[p.format], p.bits), p.isDeep() && !measured,
		slices.ContainsFunc(p.tags.values(tagBits, mostSamples), differs):
		return unsupported("samples of %d bits in the format %d", p.bits, p.format)
	case p.photometric == yCbCr && p.compression != jpegStreams && !slices.Equal(spacing, []int64{1, 1}):
		return unsupported("subsampled colours outside JPEG")
	case p.compression == jpegStreams && (p.bits != 8 || p.isDeep()):
		return unsupported("JPEG of other samples than bytes")
	}
	return nil
}

// isDeep reports whether the samples are more than levels from 0 to 255.
func (p *Page) isDeep() bool { return p.bits > 8 || p.format != unsignedSamples }

func unsupported(format string, args ...any) error {
	return fmt.Errorf("a TIFF with %s is not read; save it as a PNG", fmt.Sprintf(format, args...))
}
