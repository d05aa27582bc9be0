package tiff

import (
	"encoding/binary"
	"errors"
	"io"
)

// The tags of TIFF 6.0 that are read, and that of JPEG's tables from its Technical Note 2.
const (
	tagWidth         = 256
	tagHeight        = 257
	tagBits          = 258
	tagCompression   = 259
	tagPhotometric   = 262
	tagStripOffsets  = 273
	tagOrientation   = 274
	tagSamples       = 277
	tagRowsPerStrip  = 278
	tagStripLengths  = 279
	tagPlanar        = 284
	tagGroup3Options = 292
	tagPredictor     = 317
	tagColourMap     = 320
	tagTileWidth     = 322
	tagTileHeight    = 323
	tagTileOffsets   = 324
	tagTileLengths   = 325
	tagExtraSamples  = 338
	tagSampleFormat  = 339
	tagJPEGTables    = 347
	tagChromaSpacing = 530
)

// directory is a file's first list of tags.
type directory struct {
	file  *io.SectionReader
	order binary.ByteOrder
	// An entry has a tag and a type of 2 bytes each, a count of 4, and 4 with the values or, if
	// those do not fit, their offset.
	entries map[int][]byte
}

func readDirectory(file *io.SectionReader) (*directory, error) {
	d := &directory{file: file, entries: map[int][]byte{}}
	header := d.bytes(0, 8)
	if header == nil {
		return nil, io.ErrUnexpectedEOF
	}
	switch string(header[:4]) {
	case "II*\x00":
		d.order = binary.LittleEndian
	case "MM\x00*":
		d.order = binary.BigEndian
	default:
		return nil, errors.New("BigTIFF is not read; save it as a classic TIFF or a PNG")
	}

	start := int64(d.order.Uint32(header[4:]))
	count := d.bytes(start, 2)
	if count == nil {
		return nil, io.ErrUnexpectedEOF
	}
	const entrySize = 12
	whole := min(int64(d.order.Uint16(count)), (file.Size()-start-2)/entrySize)
	for list := d.bytes(start+2, whole*entrySize); len(list) > 0; list = list[entrySize:] {
		tag := int(d.order.Uint16(list))
		if d.entries[tag] == nil {
			d.entries[tag] = list[:entrySize]
		}
	}
	return d, nil
}

// bytes returns nil for a part that the file does not have.
func (d *directory) bytes(offset, length int64) []byte {
	if offset+length > d.file.Size() {
		return nil
	}
	part := make([]byte, length)
	if n, _ := d.file.ReadAt(part, offset); n < len(part) {
		return nil
	}
	return part
}

// typeSizes has the types BYTE, SHORT, LONG and UNDEFINED.
var typeSizes = map[uint16]int64{1: 1, 3: 2, 4: 4, 7: 1}

// values returns a tag's first whole numbers, at most so many.
func (d *directory) values(tag, most int) []int64 {
	entry := d.entries[tag]
	if entry == nil {
		return nil
	}
	size, count := typeSizes[d.order.Uint16(entry[2:])], int64(d.order.Uint32(entry[4:]))
	wanted := size * min(count, int64(most))
	var raw []byte
	if size*count <= 4 {
		raw = entry[8:][:wanted]
	} else {
		raw = d.bytes(int64(d.order.Uint32(entry[8:])), wanted)
	}
	var values []int64
	for ; len(raw) > 0; raw = raw[size:] {
		values = append(values, int64(unsigned(d.order, raw[:size])))
	}
	return values
}

// value returns a tag's first number, or the default.
func (d *directory) value(tag, otherwise int) int {
	if values := d.values(tag, 1); values != nil {
		return int(values[0])
	}
	return otherwise
}

// unsigned reads a number of 1, 2, 4 or 8 bytes.
func unsigned(order binary.ByteOrder, raw []byte) uint64 {
	switch len(raw) {
	case 1:
		return uint64(raw[0])
	case 2:
		return uint64(order.Uint16(raw))
	case 4:
		return uint64(order.Uint32(raw))
	}
	return order.Uint64(raw)
}

// Orientation returns that tag of a TIFF or of an EXIF block, which is laid out as one. It is 1,
// for upright, if it is missing or damaged.
func Orientation(file *io.SectionReader) int {
	d, err := readDirectory(file)
	if err != nil {
		return 1
	}
	return d.value(tagOrientation, 1)
}
