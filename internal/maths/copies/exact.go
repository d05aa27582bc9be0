// Package copies finds the rows that are the same, or nearly so, without comparing all pairs.
package copies

import (
	"crypto/sha256"
	"encoding/binary"
	"io"
)

// Among is Exact for examples. It returns nil unless they have a method DigestRow, which writes the same
// bytes for a row and its copies, and for those that are often equal by chance.
func Among(examples interface{ Len() int }) []int {
	digest := digestOf(examples)
	if digest == nil {
		return nil
	}
	return Exact(examples.Len(), digest)
}

func digestOf(examples any) func(w io.Writer, row int) {
	rows, ok := examples.(interface{ DigestRow(w io.Writer, row int) })
	if !ok {
		return nil
	}
	if few, ok := examples.(interface{ RepeatsByChance() bool }); ok && few.RepeatsByChance() {
		return nil
	}
	return rows.DigestRow
}

// Fingerprints has a number for each of some rows, which its copies share. It is nil where Among is.
func Fingerprints(examples any, rows []int) (numbers []uint64) {
	digest := digestOf(examples)
	if digest == nil {
		return nil
	}
	hash := sha256.New()
	for _, row := range rows {
		hash.Reset()
		digest(hash, row)
		numbers = append(numbers, binary.LittleEndian.Uint64(hash.Sum(nil)))
	}
	return numbers
}

// Exact returns, for each row, the first row with the same digest.
func Exact(rows int, digest func(w io.Writer, row int)) []int {
	originals := make([]int, rows)
	first := make(map[[16]byte]int, rows)
	hash := sha256.New()
	var sum []byte
	for row := range originals {
		hash.Reset()
		digest(hash, row)
		sum = hash.Sum(sum[:0])
		original, seen := first[[16]byte(sum)]
		if !seen {
			original = row
			first[[16]byte(sum)] = row
		}
		originals[row] = original
	}
	return originals
}
