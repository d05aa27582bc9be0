package imagefile

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"image"
	"io"
	"slices"
)

// Survey hashes an image without decoding it. Of a JPEG's or PNG's metadata, only the orientation counts.
// plain says that the file has samples of 8 bits, and seems to be whole. Of any other, only Probe can tell.
func Survey(file *io.SectionReader) (sum [sha256.Size]byte, plain bool, err error) {
	source, err := open(file)
	if err != nil {
		return sum, false, undecodable(err)
	}
	if err := checkSize(source.width, source.height); err != nil {
		return sum, false, err
	}
	hash := sha256.New()
	_, _ = fmt.Fprintln(hash, source.format, max(orientation(file, source.format), 1))
	content := bufio.NewReader(io.NewSectionReader(file, 0, file.Size()))
	switch source.format {
	case "jpeg":
		plain = surveyJPEG(hash, content)
	case "png":
		plain = surveyPNG(hash, content)
	case "webp":
		plain = isWholeStillWebP(content, file.Size())
	}
	if !plain || source.format == "webp" {
		_, err = io.Copy(hash, io.NewSectionReader(file, 0, file.Size()))
	}
	return [sha256.Size]byte(hash.Sum(nil)), plain, err
}

// Depth describes samples of more than 8 bits. It is zero for others.
type Depth struct {
	Span *Range
	// Unscaled says that they have no agreed white.
	Unscaled bool
}

// Probe decodes an image, only to learn that it can be, and its depth.
func Probe(ctx context.Context, file *io.SectionReader) (Depth, error) {
	p, err := read(ctx, file, nil, func(image.Image, turner) []byte { return []byte{} })
	return Depth{Span: p.Span, Unscaled: p.Pixels == nil}, err
}

// surveyJPEG hashes the tables and the scans, and reports whether the marker of the end follows them.
func surveyJPEG(hash io.Writer, r *bufio.Reader) bool {
	const app0, adobe, comment, startOfScan = 0xe0, 0xee, 0xfe, 0xda
	_, _ = r.Discard(2)
	for {
		header, err := r.Peek(4)
		if err != nil || header[0] != 0xff || header[1] == 0xff {
			return false
		}
		marker, size := header[1], int64(binary.BigEndian.Uint16(header[2:]))
		if marker == startOfScan {
			break
		}
		to := hash
		if marker >= app0 && marker != adobe && marker <= comment { // Adobe's names the colour space
			to = io.Discard
		}
		if _, err := io.CopyN(to, r, 2+size); err != nil {
			return false
		}
	}

	endOfImage := []byte{0xff, 0xd9}
	for {
		block, err := r.Peek(r.Size())
		if at := bytes.Index(block, endOfImage); at >= 0 {
			_, _ = hash.Write(block[:at])
			return true
		}
		if err != nil {
			return false
		}
		block = block[:len(block)-1] // the last byte may start the marker
		_, _ = hash.Write(block)
		_, _ = r.Discard(len(block))
	}
}

// surveyPNG hashes the chunks that make the pixels, and reports whether all have their checksums.
func surveyPNG(hash io.Writer, r *bufio.Reader) bool {
	const depthAt = 24
	if start, err := r.Peek(depthAt + 1); err != nil || start[depthAt] > 8 {
		return false
	}
	_, _ = r.Discard(8)
	for {
		var chunk struct {
			Size uint32
			Name [4]byte
		}
		if binary.Read(r, binary.BigEndian, &chunk) != nil {
			return false
		}
		name, checksum := string(chunk.Name[:]), crc32.NewIEEE()
		_, _ = checksum.Write(chunk.Name[:])
		to := io.Writer(checksum)
		if slices.Contains([]string{"IHDR", "PLTE", "tRNS", "IDAT"}, name) {
			to = io.MultiWriter(checksum, hash)
		}
		var stored uint32
		_, err := io.CopyN(to, r, int64(chunk.Size))
		if err != nil || binary.Read(r, binary.BigEndian, &stored) != nil || stored != checksum.Sum32() {
			return false
		}
		if name == "IEND" {
			return true
		}
	}
}

func isWholeStillWebP(r *bufio.Reader, size int64) bool {
	const flagsAt, animated = 20, 2
	start, err := r.Peek(flagsAt + 1)
	if err != nil || string(start[12:16]) == "VP8X" && start[flagsAt]&animated != 0 {
		return false
	}
	return 8+int64(binary.LittleEndian.Uint32(start[4:])) <= size
}
