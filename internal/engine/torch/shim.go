package torch

import (
	"cmp"
	"crypto/sha256"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
)

//go:embed shim
var source embed.FS

// Build describes a compiled shim. It is kept beside it.
type Build struct {
	Torch string `json:"torch"`
	// CUDA is the version that PyTorch was built for, if any.
	CUDA      string `json:"cuda"`
	Libraries string `json:"libraries"`
	Shim      string `json:"shim"`
	// The hashes are those of the shim's source, and of PyTorch's core library.
	SourceHash string `json:"source_hash"`
	TorchHash  string `json:"torch_hash"`
}

// shim is the loaded library.
type shim struct {
	Build
	kernels map[string]int64
	names   func() string
	gpus    func() int64
	run     func(words *int64, count, role int64, peak *int64) string
}

// ErrNoShim is returned until Setup has run.
var ErrNoShim = errors.New(`the GPU back end is not set up; run "curbench gpu setup"`)

func buildPath() string {
	cache, _ := os.UserCacheDir()
	return filepath.Join(cmp.Or(os.Getenv("CURBENCH_GPU_DIR"), filepath.Join(cache, "curbench", "gpu")), "build.json")
}

// kernelSource joins the files of shim/cuda, in the order in which the shim includes them.
var kernelSource = sync.OnceValue(func() (joined []byte) {
	header, _ := source.ReadFile("shim/launch.h")
	for _, file := range regexp.MustCompile(`cuda/\w+\.cuh`).FindAll(header, -1) {
		content, _ := source.ReadFile("shim/" + string(file))
		joined = append(joined, content...)
	}
	return joined
})

func sourceHash() string {
	h := sha256.New()
	files, _ := fs.Glob(source, "shim/*.*")
	for _, file := range files {
		content, _ := source.ReadFile(file)
		h.Write(content)
	}
	h.Write(kernelSource())
	return fmt.Sprintf("%x", h.Sum(nil))
}

// torchHash is of a small library that differs between builds of PyTorch.
func torchHash(libraries string) (string, error) {
	content, err := os.ReadFile(filepath.Join(libraries, "libc10.so"))
	return fmt.Sprintf("%x", sha256.Sum256(content)), err
}

// Current returns the shim's build, if that still fits this program and its PyTorch.
func Current() (b Build, err error) {
	content, err := os.ReadFile(buildPath())
	if errors.Is(err, fs.ErrNotExist) {
		return b, ErrNoShim
	}
	if err == nil {
		err = json.Unmarshal(content, &b)
	}
	switch hash, missing := torchHash(b.Libraries); {
	case err != nil:
		err = fmt.Errorf("cannot read %s: %w", buildPath(), err)
	case b.SourceHash != sourceHash():
		err = errors.New("the GPU back end was set up by another version of curbench")
	case missing != nil || hash != b.TorchHash:
		err = fmt.Errorf("the GPU back end was set up for PyTorch %s, which is no longer in %s", b.Torch, b.Libraries)
	default:
		return b, nil
	}
	return b, fmt.Errorf(`%w; repeat "curbench gpu setup"`, err)
}

var loaded struct {
	sync.Mutex
	shim *shim
}

// load loads the shim once, since a process can hold only one PyTorch.
func load() (s *shim, err error) {
	loaded.Lock()
	defer loaded.Unlock()
	if loaded.shim != nil {
		return loaded.shim, nil
	}
	s = &shim{kernels: map[string]int64{}}
	if s.Build, err = Current(); err != nil {
		return nil, err
	}
	if err := s.link(); err != nil {
		return nil, fmt.Errorf("cannot load the GPU back end: %w", err)
	}
	for number, name := range strings.Fields(s.names()) {
		s.kernels[name] = int64(number)
	}
	loaded.shim = s
	return s, nil
}
