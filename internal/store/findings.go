package store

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

	"github.com/curbench-go/curbench/internal/setup"
	"github.com/curbench-go/curbench/internal/weights"
	"github.com/curbench-go/curbench/train"
)

// FindOnce reads the findings that a record identifies, from their folder under OUT/probes. Where they
// are missing, find writes them first. As with a teacher, Rerun mends those that are damaged.
func FindOnce(
	ctx context.Context,
	env *setup.Env,
	record Record,
	read func(Folder) (*train.Findings, error),
	find func(Folder) error,
) (*train.Findings, error) {
	folder := Folder(filepath.Join(env.Out, Probes, record.Name()))
	missing := func(err error) bool {
		return errors.Is(err, fs.ErrNotExist) || env.Rerun && errors.Is(err, ErrDamaged)
	}
	findings, err := read(folder)
	if !missing(err) {
		return findings, err
	}
	unlock, err := folder.Lock(ctx, env.Waiting)
	if err != nil {
		return nil, err
	}
	defer unlock()
	findings, err = read(folder) // perhaps from the process that held the lock
	if !missing(err) {
		return findings, err
	}
	if err := folder.WriteJSON(ProbeConfig, record); err != nil {
		return nil, err
	}
	if err := find(folder); err != nil {
		return nil, err
	}
	return read(folder)
}

// RowsOf returns nil for an array that is missing, or of another shape.
func RowsOf(array weights.Array, rows, cols int) [][]float32 {
	if !slices.Equal(array.Shape, []int{rows, cols}) {
		return nil
	}
	return slices.Collect(slices.Chunk(array.Values, cols))
}

// SealFindings writes a folder's findings with their identity and checksum.
func (f Folder) SealFindings(file *weights.File) error {
	file.Metadata[identityKey] = filepath.Base(string(f))
	file.Metadata[checksumKey] = checksum(file)
	return f.Write(Findings, file.Write)
}

// OpenFindings is the reverse of SealFindings. Its error is fs.ErrNotExist if there are none yet.
func (f Folder) OpenFindings() (*weights.File, error) {
	if !f.Has(Findings) {
		return nil, fs.ErrNotExist
	}
	file, err := weights.Read(f.Path(Findings))
	if err != nil {
		return nil, f.Damaged(Findings, err.Error())
	}
	if file.Metadata[checksumKey] != checksum(file) {
		return nil, f.Damaged(Findings, "it does not match its checksum")
	}
	identity := file.Metadata[identityKey]
	if identity == "" { // earlier releases wrote it only beside the findings
		var record Record
		if err := f.ReadJSON(ProbeConfig, &record); err != nil {
			return nil, err
		}
		identity = record.Name()
	}
	if identity != filepath.Base(string(f)) {
		return nil, f.Damaged(Findings, "it holds the findings of "+identity)
	}
	return file, nil
}

// identityKey is where the metadata holds the name of the folder, which has the hash of its record.
const identityKey = "identity"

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

// Matrix is the reverse of RowsOf.
func Matrix(rows [][]float32) weights.Array {
	return weights.Array{Shape: []int{len(rows), len(rows[0])}, Values: slices.Concat(rows...)}
}
