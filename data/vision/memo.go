package vision

import (
	"crypto/sha256"
	"encoding/gob"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/curbench-go/curbench/internal/codec/imagefile"
	"github.com/curbench-go/curbench/internal/disk/atomicfile"
	"github.com/curbench-go/curbench/internal/disk/filelock"
)

// memo lists a folder's images that have been decoded, by their hashes. It only saves time, so any
// failure to read or write it is ignored.
type memo struct {
	path   string // empty if there is no place for it
	depths map[[sha256.Size]byte]imagefile.Depth
}

func openMemo(cache, images string) memo {
	m := memo{depths: map[[sha256.Size]byte]imagefile.Depth{}}
	folder, err := filepath.Abs(images)
	if err != nil || cache == "" {
		return m
	}
	m.path = filepath.Join(cache, "checked", fmt.Sprintf("%.16x.gob", sha256.Sum256([]byte(folder))))
	if file, err := os.Open(m.path); err == nil {
		defer file.Close()
		if gob.NewDecoder(file).Decode(&m.depths) != nil {
			clear(m.depths)
		}
	}
	return m
}

func (m memo) save() {
	if m.path == "" {
		return
	}
	if unlock, err := filelock.Try(filepath.Join(filepath.Dir(m.path), ".lock")); err == nil {
		defer unlock()
		_ = atomicfile.Write(m.path, func(w io.Writer) error { return gob.NewEncoder(w).Encode(m.depths) })
	}
}
