// Package testenv gives tests their devices and real data.
package testenv

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/curbench-go/curbench/internal/simd"
	"github.com/curbench-go/curbench/tensor"
)

// Device opens the CPU for the length of a test.
func Device(t testing.TB, threads int) *tensor.Device {
	t.Helper()
	dev, err := tensor.Open("cpu", threads)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(dev.Close)
	return dev
}

// EachSet runs a subtest for each instruction set that the processor has. Devices opened in it use that set.
func EachSet(t *testing.T, test func(t *testing.T)) {
	for _, set := range simd.Sets() {
		t.Run(set.Name, func(t *testing.T) {
			t.Setenv("CURBENCH_SIMD", set.Name)
			test(t)
		})
	}
}

// Root returns the module's folder.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}

// Data returns the folder of real datasets. Without one the test is skipped or, in CI, fails.
func Data(t testing.TB) string {
	t.Helper()
	dir := cmp.Or(os.Getenv("CURBENCH_TEST_DATA"), filepath.Join(Root(), "..", "shared", "data"))
	if _, err := os.Stat(dir); err != nil {
		if os.Getenv("CI") != "" {
			t.Fatalf("CI must have the real datasets: %v", err)
		}
		t.Skip("no real datasets in ../shared/data or $CURBENCH_TEST_DATA")
	}
	return dir
}

// Full skips a slow test unless $CURBENCH_TEST_FULL is set.
func Full(t testing.TB) {
	t.Helper()
	if os.Getenv("CURBENCH_TEST_FULL") == "" {
		t.Skip("slow: .ci/full runs it, by setting $CURBENCH_TEST_FULL")
	}
}
