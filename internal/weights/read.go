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
)

// Reader reads safetensors one array at a time, so that a large net need not be in memory twice.
type Reader struct {
	files    []*os.File
	entries  map[string]entry
	metadata map[string]string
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

// Array reads one array, and widens 16-bit floats.
func (r *Reader) Array(name string) (Array, error) {
	e, n := r.entries[name], int64(1)
	for _, size := range e.Shape {
		n *= int64(size)
	}
	bytes := e.Offsets[1] - e.Offsets[0]
	width := map[string]int64{"F32": 4, "F16": 2, "BF16": 2}[e.DType]
	if width == 0 || n != bytes/width {
		return Array{}, fmt.Errorf("its tensor %q is not %v floats of 32 or 16 bits", name, e.Shape)
	}
	a := Array{e.Shape, make([]float32, n)}
	raw := Bytes(a.Values)[:n*width]
	if _, err := e.file.ReadAt(raw, e.start+e.Offsets[0]); err != nil {
		return a, err
	}
	for i := n - 1; i >= 0 && width == 2; i-- {
		half := uint32(binary.LittleEndian.Uint16(raw[2*i:]))
		a.Values[i] = math.Float32frombits(half << 16)
		if e.DType == "F16" {
			// With its bits in a float32's places, the number is too small by the difference of the biases.
			a.Values[i] = math.Float32frombits(half&0x8000<<16|half&0x7fff<<13) * 0x1p112
		}
	}
	return a, nil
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
		if f.Arrays[name], err = r.Array(name); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	return f, nil
}
