package imagefile

import (
	"bufio"
	"encoding/binary"
	"image"
	"io"

	"github.com/disintegration/imaging"

	"github.com/curbench-go/curbench/internal/codec/tiff"
)

type turner func(image.Image) *image.NRGBA

// turns holds what makes an image upright, by its EXIF orientation. Angles count anticlockwise.
var turns = map[int]turner{
	2: imaging.FlipH,
	3: imaging.Rotate180,
	4: imaging.FlipV,
	5: imaging.Transpose,
	6: imaging.Rotate270,
	7: imaging.Transverse,
	8: imaging.Rotate90,
}

// orientation returns 1, for upright, if the file has none or its metadata is damaged.
func orientation(file *io.SectionReader, format string) int {
	find := exifFinders[format]
	if find == nil {
		return 1
	}
	fromStart := bufio.NewReader(io.NewSectionReader(file, 0, file.Size()))
	offset, length := find(&cursor{Reader: fromStart, file: file})
	if length <= 0 {
		return 1
	}
	// JPEG demands this prefix, and some programs write it in the other formats too.
	prefix := make([]byte, len(exifPrefix))
	if _, err := file.ReadAt(prefix, offset); err == nil && string(prefix[:4]) == exifPrefix[:4] {
		offset += int64(len(prefix))
		length -= int64(len(prefix))
	}
	return tiff.Orientation(io.NewSectionReader(file, offset, max(length, 0)))
}

const exifPrefix = "Exif\x00\x00"

// exifFinders say where a format's EXIF block lies. Its length is 0 if there is none.
var exifFinders = map[string]func(*cursor) (offset, length int64){
	"jpeg": exifInJPEG,
	"png":  exifInPNG,
	"webp": exifInWebP,
	"tiff": func(c *cursor) (offset, length int64) { return 0, c.file.Size() },
}

// exifInJPEG goes through the segments before the pixels. Each has 0xff, a marker, and a length of
// two bytes that counts itself. XMP has the same marker as EXIF.
func exifInJPEG(c *cursor) (offset, length int64) {
	const app1, startOfScan = 0xe1, 0xda
	c.skip(2)
	for {
		header, err := c.Peek(8)
		if err != nil || header[0] == 0xff && header[1] == startOfScan {
			return 0, 0
		}
		if header[0] != 0xff || header[1] == 0xff || header[1] == 0 { // padding
			c.skip(1)
			continue
		}
		size := int64(binary.BigEndian.Uint16(header[2:]))
		if header[1] == app1 && string(header[4:]) == exifPrefix[:4] {
			return c.offset + 4, size - 2
		}
		c.skip(2 + size)
	}
}

// exifInPNG goes through all chunks, since EXIF may follow the pixels. Each has its length, its
// name, its content and a checksum.
func exifInPNG(c *cursor) (offset, length int64) {
	c.skip(8)
	for {
		header, err := c.Peek(8)
		if err != nil || string(header[4:]) == "IEND" {
			return 0, 0
		}
		size := int64(binary.BigEndian.Uint32(header))
		if string(header[4:]) == "eXIf" {
			return c.offset + 8, size
		}
		c.skip(8 + size + 4)
	}
}

// exifInWebP goes through chunks that have a name, a length, and content that is padded to an even
// size.
func exifInWebP(c *cursor) (offset, length int64) {
	c.skip(12)
	for {
		header, err := c.Peek(8)
		if err != nil {
			return 0, 0
		}
		size := int64(binary.LittleEndian.Uint32(header[4:]))
		if string(header[:4]) == "EXIF" {
			return c.offset + 8, size
		}
		c.skip(8 + size + size%2)
	}
}

// cursor moves forward in a file without reading what it jumps over.
type cursor struct {
	*bufio.Reader
	file   *io.SectionReader
	offset int64
}

func (c *cursor) skip(n int64) {
	c.offset += n
	if n <= int64(c.Buffered()) {
		_, _ = c.Discard(int(n))
	} else {
		c.Reset(io.NewSectionReader(c.file, c.offset, c.file.Size()))
	}
}
