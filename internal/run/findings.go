package run

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"

	"github.com/curbench-go/curbench/internal/store"
	"github.com/curbench-go/curbench/internal/weights"
	"github.com/curbench-go/curbench/train"
)

// findOnce reads the findings that a record identifies, from their folder under OUT/probes. Where they
// are missing, find writes them first. As with a teacher, Rerun mends those that are damaged.
func (o *Options) findOnce(
	ctx context.Context,
	record store.Record,
	read func(store.Folder) (*train.Findings, error),
	find func(store.Folder) error,
) (*train.Findings, error) {
	folder := store.Folder(filepath.Join(o.Out, store.Probes, record.Name()))
	missing := func(err error) bool {
		return errors.Is(err, fs.ErrNotExist) || o.Rerun && errors.Is(err, store.ErrDamaged)
	}
	findings, err := read(folder)
	if !missing(err) {
		return findings, err
	}
	unlock, err := folder.Lock(ctx, o.onWait(folder))
	if err != nil {
		return nil, err
	}
	defer unlock()
	findings, err = read(folder) // perhaps from the process that held the lock
	if !missing(err) {
		return findings, err
	}
	if err := folder.WriteJSON(store.ProbeConfig, record); err != nil {
		return nil, err
	}
	if err := find(folder); err != nil {
		return nil, err
	}
	return read(folder)
}

// rowsOf returns nil for an array that is missing, or of another shape.
func rowsOf(array weights.Array, rows, cols int) [][]float32 {
	if !slices.Equal(array.Shape, []int{rows, cols}) {
		return nil
	}
	return slices.Collect(slices.Chunk(array.Values, cols))
}

// sealFindings writes a folder's findings with their checksum.
func sealFindings(folder store.Folder, file *weights.File) error {
	file.Metadata[checksumKey] = checksum(file)
	return folder.Write(store.Findings, file.Write)
}

// openFindings is the reverse of sealFindings. Its error is fs.ErrNotExist if there are none yet.
func openFindings(folder store.Folder) (*weights.File, error) {
	if !folder.Has(store.Findings) {
		return nil, fs.ErrNotExist
	}
	file, err := weights.Read(folder.Path(store.Findings))
	if err != nil {
		return nil, folder.Damaged(store.Findings, err.Error())
	}
	if file.Metadata[checksumKey] != checksum(file) {
		return nil, folder.Damaged(store.Findings, "it does not match its checksum")
	}
	return file, nil
}

// checksumKey is where the findings' metadata holds their checksum, so that one write stores both.
const checksumKey = "sha256"

// checksum covers the arrays, and the metadata that is ours.
func checksum(file *weights.File) string {
	h := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(file.Arrays)) {
		_, _ = fmt.Fprintln(h, name, file.Arrays[name].Shape)
		_, _ = h.Write(weights.Bytes(file.Arrays[name].Values))
	}
	for _, key := range slices.Sorted(maps.Keys(file.Metadata)) {
		if key != checksumKey && key != "format" {
			_, _ = fmt.Fprintln(h, key, file.Metadata[key])
		}
	}
	return hex.EncodeToString(h.Sum(nil))
}
