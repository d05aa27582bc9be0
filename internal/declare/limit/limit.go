// Package limit holds the limits on users' data. docs/data.md states them.
package limit

import (
	"fmt"

	"github.com/curbench-go/curbench/internal/message/quantity"
)

// The limits.
const (
	RowBytes = 16 << 20
	Pixels   = 1 << 27 // of one image; the largest photos of phones have 108 million
	Classes  = 25_000  // ImageNet-21k has 21,841

	// Of tabular data.
	Columns    = 5_000
	Categories = 10_000 // of one column
	Inputs     = 50_000 // the numbers and categories of all columns
)

// Unpacked returns how many bytes a compressed file of some size may hold. Datasets shrink up to about
// twenty times, and a file that is made to exhaust memory a thousand times.
func Unpacked(packed int64) int64 { return min(max(256<<20, 200*packed), 32<<30) }

// CheckUnpacked refuses a file that holds more than Unpacked allows.
func CheckUnpacked(name string, packed int64, unpacked float64) error {
	if unpacked > float64(Unpacked(packed)) {
		return fmt.Errorf("%s unpacks to more than %s, the limit for a file of %s", name, quantity.Bytes(float64(Unpacked(packed))), quantity.Bytes(float64(packed)))
	}
	return nil
}
