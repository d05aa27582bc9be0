package tiff

import (
	"bufio"
	"bytes"
	"compress/zlib"
	"errors"
	"image"
	"image/jpeg"
	"io"

	"golang.org/x/image/tiff/lzw"
)

// block is a strip or a tile.
type block struct {
	// area may reach beyond the page's right edge, but not beyond its lower one.
	area       image.Rectangle
	fullHeight int // before the lower edge cut it
	// A pixel has so many of the page's samples here, from the first on.
	first, samples int
	content        *io.SectionReader
}

// eachBlock goes through the blocks of one plane after another.
func (p *Page) eachBlock(read func(block) error) error {
	width, height := p.Width, min(p.tags.value(tagRowsPerStrip, p.Height), p.Height)
	offsetsTag, lengthsTag := tagStripOffsets, tagStripLengths
	if p.tags.value(tagTileWidth, 0) != 0 {
		width, height = p.tags.value(tagTileWidth, 0), p.tags.value(tagTileHeight, 0)
		offsetsTag, lengthsTag = tagTileOffsets, tagTileLengths
	}
	if width < 1 || height < 1 || width > p.Width+mostPadding || height > p.Height+mostPadding {
		return errors.New("the TIFF's strips or tiles do not fit its size")
	}
	planes := 1
	if p.planar {
		planes = p.samples
	}
	across, down := (p.Width+width-1)/width, (p.Height+height-1)/height
	count := planes * across * down
	offsets, lengths := p.tags.values(offsetsTag, count), p.tags.values(lengthsTag, count)
	if len(offsets) < count || len(lengths) < count {
		return errors.New("the TIFF lacks some of its strips or tiles")
	}

	for i := range count {
		x, y := i%across*width, i/across%down*height
		err := read(block{
			area:       image.Rect(x, y, x+width, min(y+height, p.Height)),
			fullHeight: height,
			first:      i / (across * down),
			samples:    p.samples / planes,
			content:    io.NewSectionReader(p.tags.file, offsets[i], lengths[i]),
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// mostPadding is how far a tile may be larger than its page.
const mostPadding = 1024

// lineReader fills a slice with a block's next line.
type lineReader func(line []byte) error

func (p *Page) decompress(b block) (lineReader, error) {
	packed := bufio.NewReader(b.content)
	switch p.compression {
	case uncompressed:
		return linesOf(packed), nil
	case lzwCodes:
		return linesOf(lzw.NewReader(packed, lzw.MSB, 8)), nil
	case deflate, oldDeflate:
		plain, err := zlib.NewReader(packed)
		return linesOf(plain), err
	case packBits:
		return func(line []byte) error { return unpackBits(packed, line) }, nil
	case jpegStreams:
		return p.jpegLines(b)
	}
	return nil, unsupported("the compression %d", p.compression)
}

func linesOf(r io.Reader) lineReader {
	return func(line []byte) error {
		_, err := io.ReadFull(r, line)
		return err
	}
}

// unpackBits reads runs, which never cross a line's end. A count n from 0 is followed by n + 1
// bytes, and one from −127 to −1 by a byte that comes 1 − n times.
func unpackBits(r *bufio.Reader, line []byte) error {
	for len(line) > 0 {
		code, err := r.ReadByte()
		if err != nil {
			return err
		}
		n := int(int8(code))
		if n == -128 {
			continue
		}
		length := 1 + max(n, -n)
		if length > len(line) {
			return errors.New("a run of the TIFF is longer than its line")
		}
		stored := length
		if n < 0 {
			stored = 1
		}
		if _, err := io.ReadFull(r, line[:stored]); err != nil {
			return err
		}
		for i := stored; i < length; i++ {
			line[i] = line[0]
		}
		line = line[length:]
	}
	return nil
}

// jpegLines gives a JPEG's components as they are stored. The TIFF's tags say what they mean.
func (p *Page) jpegLines(b block) (lineReader, error) {
	// The stream's start and end are markers of two bytes. The shared tables go after the start.
	head := []byte("\xff\xd8")
	if b.samples == 4 {
		// Package jpeg takes four components only with Adobe's marker, and then inverts them.
		head = append(head, "\xff\xee\x00\x0eAdobe\x00\x64\x00\x00\x00\x00\x00"...)
	}
	if tables := p.tags.values(tagJPEGTables, 1<<16); len(tables) > 4 {
		for _, value := range tables[2 : len(tables)-2] {
			head = append(head, byte(value))
		}
	}
	stream := func() io.Reader {
		return io.MultiReader(bytes.NewReader(head), io.NewSectionReader(b.content, 2, b.content.Size()))
	}

	config, err := jpeg.DecodeConfig(stream())
	if err != nil {
		return nil, err
	}
	if config.Width != b.area.Dx() || config.Height < b.area.Dy() || config.Height > b.fullHeight {
		return nil, errors.New("a JPEG in the TIFF does not have the size of its strip or tile")
	}
	picture, err := jpeg.Decode(stream())
	if err != nil {
		return nil, err
	}
	if _, count := components(picture, 0, 0); count != b.samples {
		return nil, errors.New("a JPEG in the TIFF does not have the TIFF's number of samples")
	}
	y := 0
	return func(line []byte) error {
		for x := range config.Width {
			values, count := components(picture, x, y)
			copy(line[x*count:], values[:count])
		}
		y++
		return nil
	}, nil
}

func components(picture image.Image, x, y int) (values [4]byte, count int) {
	switch picture := picture.(type) {
	case *image.Gray:
		return [4]byte{picture.GrayAt(x, y).Y}, 1
	case *image.YCbCr:
		c := picture.YCbCrAt(x, y)
		return [4]byte{c.Y, c.Cb, c.Cr}, 3
	case *image.RGBA:
		c := picture.RGBAAt(x, y)
		return [4]byte{c.R, c.G, c.B}, 3
	case *image.CMYK:
		c := picture.CMYKAt(x, y)
		return [4]byte{^c.C, ^c.M, ^c.Y, ^c.K}, 4
	}
	return values, 0
}
