package weights

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/curbench-go/curbench/tensor"
)

// Reader reads safetensors one array at a time, so that a large net need not be in memory twice.
type Reader struct {
	files    []*os.File
	entries  map[string]entry
	metadata map[string]string
	part     []float32 // for Restore
}

type entry struct {
	DType   string
	Shape   []int
	Offsets [2]int64 `json:"data_offsets"`

	file  *os.File
	start int64 // from which the offsets count
}

// IndexEnding is added to the name of a safetensors file for the index of its shards.
const IndexEnding = ".index.json"

// Files returns the shards that an index lists, or the path itself if it is no index.
func Files(path string) (paths []string, err error) {
	if !strings.HasSuffix(path, IndexEnding) {
		return []string{path}, nil
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var index struct {
		Shards map[string]string `json:"weight_map"`
	}
	if json.Unmarshal(content, &index) != nil || len(index.Shards) == 0 {
		return nil, fmt.Errorf("%s is damaged: it has no weight_map", path)
	}
	for _, name := range slices.Compact(slices.Sorted(maps.Values(index.Shards))) {
		if !filepath.IsLocal(name) || filepath.Base(name) != name {
			return nil, fmt.Errorf("%s is damaged: the shard %q does not lie beside it", path, name)
		}
		paths = append(paths, filepath.Join(filepath.Dir(path), name))
	}
	return paths, nil
}

// Open reads the header of a file, or those of the shards that an index lists.
func Open(path string) (*Reader, error) {
	paths, err := Files(path)
	if err != nil {
		return nil, err
	}
	r := &Reader{entries: map[string]entry{}}
	for _, path := range paths {
		file, err := os.Open(path)
		if err != nil {
			r.Close()
			return nil, err
		}
		r.files = append(r.files, file)
		if err := r.readHeader(file); err != nil {
			r.Close()
			return nil, fmt.Errorf("%s is cut short, or is not a safetensors file: %w", path, err)
		}
	}
	return r, nil
}

func (r *Reader) readHeader(file *os.File) error {
	var length int64
	info, err := file.Stat()
	if err == nil {
		err = binary.Read(file, binary.LittleEndian, &length)
	}
	var header map[string]json.RawMessage
	if err == nil {
		err = json.NewDecoder(io.LimitReader(file, length)).Decode(&header)
	}
	for name, text := range header {
		if name == "__metadata__" {
			err = errors.Join(err, json.Unmarshal(text, &r.metadata))
			continue
		}
		e := entry{file: file, start: 8 + length}
		if json.Unmarshal(text, &e) != nil || e.Offsets[0] < 0 || e.Offsets[0] > e.Offsets[1] ||
			e.Offsets[1] > info.Size()-e.start {
			return errors.New("a tensor lies outside the file")
		}
		r.entries[name] = e
	}
	return err
}

// Close releases the files.
func (r *Reader) Close() {
	for _, file := range r.files {
		_ = file.Close()
	}
}

// Has reports whether there is an array of a name.
func (r *Reader) Has(name string) bool { return r.entries[name].DType != "" }

// width returns the bytes of one value of an array.
func (e entry) width(name string) (int64, error) {
	n := int64(1)
	for _, size := range e.Shape {
		n *= int64(size)
	}
	width := map[string]int64{"F32": 4, "F16": 2, "BF16": 2}[e.DType]
	if width == 0 || n != (e.Offsets[1]-e.Offsets[0])/width {
		return 0, fmt.Errorf("its tensor %q is not %v floats of 32 or 16 bits", name, e.Shape)
	}
	return width, nil
}

// read takes values from the first on, and widens 16-bit floats.
func (e entry) read(values []float32, first, width int64) error {
	raw := Bytes(values)[:int64(len(values))*width]
	if _, err := e.file.ReadAt(raw, e.start+e.Offsets[0]+first*width); err != nil {
		return err
	}
	for i := len(values) - 1; i >= 0 && width == 2; i-- {
		half := uint32(binary.LittleEndian.Uint16(raw[2*i:]))
		values[i] = math.Float32frombits(half << 16)
		if e.DType == "F16" {
			// With its bits in a float32's places, the number is too small by the difference of the biases.
			values[i] = math.Float32frombits(half&0x8000<<16|half&0x7fff<<13) * 0x1p112
		}
	}
	return nil
}

func (r *Reader) array(name string) (Array, error) {
	e := r.entries[name]
	width, err := e.width(name)
	if err != nil {
		return Array{}, err
	}
	a := Array{e.Shape, make([]float32, (e.Offsets[1]-e.Offsets[0])/width)}
	return a, e.read(a.Values, 0, width)
}

// Restore is File.Restore. It reads a part at a time, so that a large table is never in memory twice.
func (r *Reader) Restore(name string, x *tensor.Tensor) error {
	const part = 1 << 18
	e := r.entries[name]
	if err := checkShape(name, r.Has(name), e.Shape, x); err != nil {
		return err
	}
	width, err := e.width(name)
	if r.part == nil {
		r.part = make([]float32, part)
	}
	for first := 0; first < x.Len() && err == nil; first += part {
		values := r.part[:min(part, x.Len()-first)]
		err = e.read(values, int64(first), width)
		x.SetFrom(first, values)
	}
	return err
}

// Read decodes a whole file.
func Read(path string) (*File, error) {
	r, err := Open(path)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	f := &File{Arrays: map[string]Array{}, Metadata: r.metadata}
	for name := range r.entries {
		if f.Arrays[name], err = r.array(name); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	return f, nil
}
