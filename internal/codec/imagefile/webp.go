package imagefile

import (
	"image"
	"math"
)

// expandVideoRange corrects a lossy WebP in place, and reports whether the image is one. It holds
// BT.601's levels, 16 to 235 for luma and 16 to 240 for chroma, while image.YCbCr means JPEG's, 0 to 255.
func expandVideoRange(decoded image.Image) bool {
	var planes *image.YCbCr
	switch decoded := decoded.(type) {
	case *image.YCbCr:
		planes = decoded
	case *image.NYCbCrA:
		planes = &decoded.YCbCr
	default:
		return false
	}
	expand(planes.Y, 16, 0, 219)
	expand(planes.Cb, 128, 128, 224)
	expand(planes.Cr, 128, 128, 224)
	return true
}

// expand moves the level from to the level to, and stretches so many steps to 255.
func expand(plane []byte, from, to, steps float64) {
	var table [256]byte
	for level := range table {
		table[level] = byte(min(max(to+math.Round((float64(level)-from)*255/steps), 0), 255))
	}
	for i, level := range plane {
		plane[i] = table[level]
	}
}
