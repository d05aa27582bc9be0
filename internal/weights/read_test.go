package weights_test

import (
	"encoding/binary"
	"io"
	"path/filepath"
	"slices"
	"testing"

	"github.com/curbench-go/curbench/internal/disk/atomicfile"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
	"github.com/curbench-go/curbench/internal/weights"
)

func FuzzRead(f *testing.F) {
	const header = `{"a":{"dtype":"F32","shape":[1,2],"data_offsets":[0,8]},"__metadata__":{"k":"v"}}`
	good := string(binary.LittleEndian.AppendUint64(nil, uint64(len(header)))) + header + "12345678"
	f.Add(good)
	f.Fuzz(func(t *testing.T, content string) {
		file, err := weights.Read(filepath.Join(testenv.Folder(t, map[string]string{"w": content}), "w"))
		if content == good {
			testenv.Must(t, err)
		}
		if err == nil {
			_ = file.Write(io.Discard)
		}
	})
}

func TestALargeArrayIsRestoredInParts(t *testing.T) {
	want := make([]float32, 600_000)
	for i := range want {
		want[i] = float32(i)
	}
	path := filepath.Join(t.TempDir(), "w")
	file := weights.File{Arrays: map[string]weights.Array{"a": {Shape: []int{3, 200_000}, Values: want}}}
	testenv.Must(t, atomicfile.Write(path, file.Write))
	reader, err := weights.Open(path)
	testenv.Must(t, err)
	defer reader.Close()
	dev := testenv.Device(t, 2)
	x := dev.Zeros(3, 200_000)
	testenv.Must(t, reader.Restore("a", x))
	if !slices.Equal(x.Values(), want) {
		t.Error("the values differ")
	}
	testenv.WantError(t, reader.Restore("b", x), `no float32 tensor "b"`)
	testenv.WantError(t, reader.Restore("a", dev.Zeros(600_000)), "has the shape")
}
