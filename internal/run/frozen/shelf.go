package frozen

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/curbench-go/curbench/internal/disk/atomicfile"
	"github.com/curbench-go/curbench/internal/disk/filelock"
	"github.com/curbench-go/curbench/internal/message/quantity"
	"github.com/curbench-go/curbench/internal/weights"
)

// rowsInPart is how many examples share a file. An interruption loses one such part at most.
const rowsInPart = 512

// shelf is the folder that holds one net's features of one set of examples. Its name comes from their
// content, in which labels and paths play no part.
type shelf struct {
	key   string
	dir   string // empty if nothing is kept
	width int
	log   func(format string, args ...any)

	// release is nil until the lock is held, and again once a write has failed.
	release func()
}

func newShelf(b *Body, work Work) *shelf {
	h := sha256.New()
	precision := strings.TrimPrefix(b.Precision(work), "fp32") // which has always gone unnamed
	_, _ = fmt.Fprintln(h, b.Identity, work.Device.Name(), precision, rowsInPart)
	b.Examples.Digest(h)
	s := &shelf{key: fmt.Sprintf("%.16x", h.Sum(nil)), width: b.Width(), log: work.Log}
	if work.Cache != "" {
		s.dir = filepath.Join(work.Cache, s.key)
	}
	return s
}

func (s *shelf) path(rows []int) string {
	return filepath.Join(s.dir, fmt.Sprintf("%d.safetensors", rows[0]))
}

// read returns nil for a part that is missing or damaged.
func (s *shelf) read(rows []int) [][]float32 {
	if s.dir == "" {
		return nil
	}
	file, err := weights.Read(s.path(rows))
	if err != nil {
		return nil
	}
	values := file.Arrays["features"].Values
	if len(values) != len(rows)*s.width || file.Metadata["sha256"] != s.checksum(rows, values) {
		return nil
	}
	return slices.Collect(slices.Chunk(values, s.width))
}

// checksum also covers where the part belongs.
func (s *shelf) checksum(rows []int, values []float32) string {
	h := sha256.New()
	_, _ = fmt.Fprintln(h, s.key, rows[0])
	_, _ = h.Write(weights.Bytes(values))
	return fmt.Sprintf("%x", h.Sum(nil))
}

// lock waits until no other process computes these features. It fails only if the context ends.
func (s *shelf) lock(ctx context.Context) (err error) {
	if s.dir == "" || s.release != nil {
		return nil
	}
	path := filepath.Join(s.dir, ".lock")
	s.release, err = filelock.Try(path)
	if errors.Is(err, filelock.ErrHeld) {
		s.log("waiting for another run that is computing the features in %s", s.dir)
		s.release, err = filelock.Wait(ctx, path)
	}
	if err != nil && ctx.Err() == nil {
		s.giveUp(err)
	}
	return ctx.Err()
}

func (s *shelf) unlock() {
	if s.release != nil {
		s.release()
	}
	s.release = nil
}

func (s *shelf) announce(examples int) {
	if s.release != nil {
		s.log("computing the features of %s, which are kept in %s", quantity.Count(examples, "example"), s.dir)
	}
}

// write does nothing without the lock.
func (s *shelf) write(rows []int, features [][]float32) {
	if s.release == nil {
		return
	}
	values := slices.Concat(features...)
	file := weights.File{
		Arrays:   map[string]weights.Array{"features": {Shape: []int{len(rows), s.width}, Values: values}},
		Metadata: map[string]string{"sha256": s.checksum(rows, values)},
	}
	if err := atomicfile.Write(s.path(rows), file.Write); err != nil {
		s.giveUp(err)
	}
}

// giveUp lets the run go on without a cache that cannot be written.
func (s *shelf) giveUp(cause error) {
	s.log("the features cannot be kept, so the next run computes them again: %v; "+
		"CURBENCH_FEATURES gives another folder", cause)
	s.unlock()
}
