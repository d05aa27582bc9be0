package testenv

import (
	"encoding/json"
	"hash/crc32"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Fixture reads one of the files that bench/fixtures writes.
func Fixture[T any](t testing.TB, name string) (cases map[string]T) {
	t.Helper()
	content, err := os.ReadFile(filepath.Join("testdata", name+".json"))
	if err == nil {
		err = json.Unmarshal(content, &cases)
	}
	if err != nil || len(cases) == 0 {
		t.Fatalf("the fixture %s has %d cases: %v", name, len(cases), err)
	}
	return cases
}

// The formulas below are those of bench/peer/formula.py.

func hashes(name string, n int) []uint32 {
	salt, all := crc32.ChecksumIEEE([]byte(name)), make([]uint32, n)
	for i := range all {
		h := uint32(i)*0x9e3779b1 + salt
		h = (h ^ h>>16) * 0x85ebca6b
		h = (h ^ h>>13) * 0xc2b2ae35
		all[i] = h ^ h>>16
	}
	return all
}

// Integers returns n numbers below limit.
func Integers(name string, n, limit int) []int {
	values := make([]int, n)
	for i, h := range hashes(name, n) {
		values[i] = int(h % uint32(limit))
	}
	return values
}

// Weights returns the values of the parameter with a name and shape.
func Weights(name string, shape ...int) []float32 {
	n := 1
	for _, size := range shape {
		n *= size
	}
	values := make([]float32, n)
	for i, h := range hashes(name, n) {
		switch u := float64(h)/(1<<31) - 1; {
		case len(shape) > 1:
			values[i] = float32(u * math.Sqrt(3*float64(shape[0])/float64(n)))
		case strings.HasSuffix(name, "weight"):
			values[i] = float32(u/5 + 1)
		default:
			values[i] = float32(u / 5)
		}
	}
	return values
}

// Near reports whether two vectors differ by at most tolerance times the norm of the second.
func Near[A, B float32 | float64](got []A, want []B, tolerance float64) bool {
	var difference, norm float64
	for i := range min(len(got), len(want)) {
		difference, norm = math.Hypot(difference, float64(got[i])-float64(want[i])), math.Hypot(norm, float64(want[i]))
	}
	return len(got) == len(want) && difference <= tolerance*norm
}

// WantError fails the test unless err holds each of the parts.
func WantError(t testing.TB, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("the error should say %q, but is: %v", part, err)
		}
	}
}
