package tiff

import (
	"encoding/binary"
	"errors"
	"io"
	"math"
)

// The values of tagPredictor.
const (
	noPredictor      = 1
	sampleDifference = 2
	byteDifference   = 3 // for floating point, from Adobe's Technical Note 3
)

// readSamples returns [Height, Width, samples] values, which convert makes of the stored bits.
func readSamples[T any](p *Page, convert func(bits uint64) T) ([]T, error) {
	predictor := p.tags.value(tagPredictor, noPredictor)
	if predictor < noPredictor || predictor > byteDifference || predictor != noPredictor && p.bits < 8 {
		return nil, unsupported("the predictor %d", predictor)
	}
	all := make([]T, p.Height*p.Width*p.samples)
	err := p.eachBlock(func(b block) error {
		readLine, err := p.decompress(b)
		if err != nil {
			return err
		}
		samples := make([]uint64, b.area.Dx()*b.samples)
		line := make([]byte, (len(samples)*p.bits+7)/8)
		for y := b.area.Min.Y; y < b.area.Max.Y; y++ {
			if err := readLine(line); err != nil {
				return err
			}
			p.parseLine(samples, line, predictor, b.samples)
			for x := b.area.Min.X; x < min(b.area.Max.X, p.Width); x++ {
				pixel := all[(y*p.Width+x)*p.samples+b.first:]
				for i, bits := range samples[(x-b.area.Min.X)*b.samples:][:b.samples] {
					pixel[i] = convert(bits)
				}
			}
		}
		return nil
	})
	if errors.Is(err, io.EOF) {
		return nil, io.ErrUnexpectedEOF
	}
	return all, err
}

// parseLine splits a line into samples, of which a pixel has step, and undoes the predictor.
func (p *Page) parseLine(samples []uint64, line []byte, predictor, step int) {
	size, mask := p.bits/8, uint64(math.MaxUint64)>>(64-p.bits)
	switch {
	case p.bits < 8:
		for i := range samples {
			samples[i] = uint64(line[i*p.bits/8]>>(8-p.bits-i*p.bits%8)) & mask
		}
	case predictor == byteDifference:
		// The line has the highest byte of each sample, then the next highest, and so on.
		for i := step; i < len(line); i++ {
			line[i] += line[i-step]
		}
		var raw [8]byte
		for i := range samples {
			for place := range size {
				raw[place] = line[place*len(samples)+i]
			}
			samples[i] = unsigned(binary.BigEndian, raw[:size])
		}
	default:
		for i := range samples {
			samples[i] = unsigned(p.tags.order, line[i*size:][:size])
		}
	}
	if predictor == sampleDifference {
		for i := step; i < len(samples); i++ {
			samples[i] = (samples[i] + samples[i-step]) & mask
		}
	}
}

// number returns what a sample's bits stand for.
func (p *Page) number(bits uint64) float32 {
	switch {
	case p.format == signedSamples:
		return float32(int64(bits<<(64-p.bits)) >> (64 - p.bits))
	case p.format == floatSamples && p.bits == 32:
		return math.Float32frombits(uint32(bits))
	case p.format == floatSamples:
		return float32(math.Float64frombits(bits))
	}
	return float32(bits)
}
