package trained

import (
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/maths/copies"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/internal/store"
)

// A refit keeps a fingerprint of each example that it was trained on, so that no file is scored unawares which has them.

// WriteSeen writes the fingerprints of some rows, in ascending order.
func WriteSeen(w io.Writer, examples data.Examples, rows []int) error {
	return binary.Write(w, binary.LittleEndian, slices.Sorted(slices.Values(copies.Fingerprints(examples, rows))))
}

// checkUnseen refuses to score a refit on its own data, and warns if that has a few of the examples. Those must have
// the run's form.
func (r *Run) checkUnseen(path string, split *data.Split) error {
	if !r.Record.Refit {
		return nil
	}
	content, err := r.Opened.Read(store.Seen)
	if err != nil {
		return err
	}
	known := make([]uint64, len(content)/8)
	_, _ = binary.Decode(content, binary.LittleEndian, known) // there is enough for them

	rows, seen := slices.Concat(split.Valid, split.Test), 0
	for _, fingerprint := range copies.Fingerprints(split.Dataset.Examples, rows) {
		if _, found := slices.BinarySearch(known, fingerprint); found {
			seen++
		}
	}
	isOwn := sameFile(path, r.Record.Path)
	// A folder may have gained new files. Where copies cannot be told, that is not known.
	mayBeOwn := len(known) == 0 && sameFile(filepath.Dir(path), r.Record.Path)
	switch {
	case isOwn || 2*seen > len(rows):
		return usage.Errorf("%s is a refit, and was trained on the examples of %s, so their score would mean nothing; "+
			`"evaluate RUN" gives that from before the refit`, r.Folder, path)
	case mayBeOwn:
		split.Dataset.Warnings = append(split.Dataset.Warnings,
			fmt.Sprintf("the refit was trained on all of %s; if that had these examples, the score is too high", r.Record.Path))
	case seen > 0:
		split.Dataset.Warnings = append(split.Dataset.Warnings,
			fmt.Sprintf("the refit was trained on copies of %d of these %d examples, which lift the score", seen, len(rows)))
	}
	return nil
}

func sameFile(a, b string) bool {
	one, _ := os.Stat(a)
	other, _ := os.Stat(b)
	return os.SameFile(one, other)
}
