package imageops

import (
	"math"
	"math/rand/v2"
)

// edit is one operation's image and what was drawn for it.
type edit struct {
	pixels  []uint8
	side    int
	level   float64 // from 0 to 1
	signed  float64 // level or its negative
	bicubic bool    // or bilinear
}

// operations are those that timm's "inc1" chooses from, with its ranges.
var operations = []struct {
	name  string
	apply func(e edit)
}{
	{"auto contrast", edit.autoContrast},
	{"equalize", edit.equalize},
	{"invert", func(e edit) { e.mapLevels(func(v int) int { return 255 - v }) }},
	{"posterize", func(e edit) { e.mapLevels(func(v int) int { return v & (0xff << (4 + int(4*e.level))) }) }},
	{"solarize", func(e edit) { e.mapLevels(func(v int) int { return choose(v < 256-int(256*e.level), v, 255-v) }) }},
	{"solarize add", func(e edit) { e.mapLevels(func(v int) int { return choose(v < 128, v+int(110*e.level), v) }) }},
	{"color", func(e edit) { e.enhance(e.grey()) }},
	{"contrast", func(e edit) { e.enhance(e.meanGrey()) }},
	{"brightness", func(e edit) { e.enhance(make([]uint8, len(e.pixels))) }},
	{"sharpness", func(e edit) { e.enhance(e.smooth()) }},
	{"rotate", func(e edit) {
		sin, cos := math.Sincos(e.signed * 30 * math.Pi / 180)
		half := float64(e.side) / 2
		e.warp(cos, -sin, half*(1-cos+sin), sin, cos, half*(1-sin-cos))
	}},
	{"shear x", func(e edit) { e.warp(1, 0.3*e.signed, 0, 0, 1, 0) }},
	{"shear y", func(e edit) { e.warp(1, 0, 0, 0.3*e.signed, 1, 0) }},
	{"translate x", func(e edit) { e.warp(1, 0, 0.45*e.signed*float64(e.side), 0, 1, 0) }},
	{"translate y", func(e edit) { e.warp(1, 0, 0, 0, 1, 0.45*e.signed*float64(e.side)) }},
}

// RandAugment (Cubuk et al., 2020) is timm's rand-mM-mstd0.5-inc1: it draws two operations, and applies
// each with probability ½, at a magnitude near the given one, which is from 0 to 10.
func RandAugment(pixels []uint8, side int, magnitude float64, stream *rand.Rand) {
	for range 2 {
		if operation := operations[stream.IntN(len(operations))]; stream.IntN(2) == 0 {
			level := min(max(magnitude+0.5*stream.NormFloat64(), 0), 10) / 10
			operation.apply(edit{pixels, side, level, level * float64(1-2*stream.IntN(2)), stream.IntN(2) == 0})
		}
	}
}

func choose(condition bool, a, b int) int {
	if condition {
		return a
	}
	return b
}
