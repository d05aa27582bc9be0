package torch

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/curbench-go/curbench/internal/disk/atomicfile"
)

var errNotLinux = errors.New("the GPU back end needs 64-bit Linux; on Windows, use WSL")

// installation is what it takes to compile against one PyTorch.
type installation struct {
	Torch, CUDA, Libraries string
	Includes               []string
}

const findScript = `
import json, torch
from torch.utils import cpp_extension as e
print(json.dumps({"Torch": torch.__version__, "CUDA": torch.version.cuda or "", "Libraries": e.library_paths()[0], "Includes": e.include_paths()}))`

func findInPython(ctx context.Context, python string) (i installation, err error) {
	output, err := exec.CommandContext(ctx, python, "-c", findScript).Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = errors.New(lastLine(exit.Stderr))
	}
	if err == nil {
		err = json.Unmarshal([]byte(lastLine(output)), &i)
	}
	if err != nil {
		return i, fmt.Errorf("found no PyTorch with %s (%w); install it with pip or conda, or give --python or --libtorch", python, err)
	}
	return i, nil
}

func lastLine(output []byte) string {
	text := strings.TrimSpace(string(output))
	return text[strings.LastIndexByte(text, '\n')+1:]
}

var versionMacro = regexp.MustCompile(`#define TORCH_VERSION[\s\\]+"(.+)"`)

// findInFolder reads an unpacked libtorch, or a folder that is laid out like it.
func findInFolder(dir string) (i installation, err error) {
	if dir, err = filepath.Abs(dir); err != nil {
		return i, err
	}
	i = installation{Libraries: filepath.Join(dir, "lib"), Includes: []string{filepath.Join(dir, "include"), filepath.Join(dir, "include/torch/csrc/api/include")}}
	for _, header := range []string{"torch/headeronly/version.h", "torch/csrc/api/include/torch/version.h"} {
		content, _ := os.ReadFile(filepath.Join(dir, "include", header))
		if match := versionMacro.FindSubmatch(content); match != nil {
			i.Torch = string(match[1])
		}
	}
	if i.Torch == "" {
		return i, fmt.Errorf("%s is not libtorch: it has no include/torch with a version.h", dir)
	}
	if _, err := os.Stat(filepath.Join(i.Libraries, "libtorch_cuda.so")); err == nil {
		i.CUDA = "as in " + dir
	}
	return i, nil
}

// Setup compiles the shim, with $CXX or c++, against the libtorch in a folder or else against the PyTorch of
// a Python. It does nothing if that has been done.
func Setup(ctx context.Context, python, libtorch string, log func(string)) (b Build, err error) {
	var i installation
	switch {
	case runtime.GOOS != "linux":
		err = errNotLinux
	case libtorch != "":
		i, err = findInFolder(libtorch)
	default:
		i, err = findInPython(ctx, python)
	}
	if err != nil {
		return b, err
	}
	b = Build{Torch: i.Torch, CUDA: i.CUDA, Libraries: i.Libraries, SourceHash: sourceHash()}
	if b.TorchHash, err = torchHash(b.Libraries); err != nil {
		return b, fmt.Errorf("PyTorch %s is not whole: %w", b.Torch, err)
	}
	if b.Shim, err = filepath.Abs(filepath.Join(filepath.Dir(buildPath()), fmt.Sprintf("shim-%.8s-%.8s.so", b.SourceHash, b.TorchHash))); err != nil {
		return b, err
	}
	if current, _ := Current(); current != b || !exists(b.Shim) {
		log(fmt.Sprintf("compiling against PyTorch %s in %s, which takes about a minute", b.Torch, b.Libraries))
		if err := compile(ctx, i, b.Shim); err != nil {
			return b, err
		}
	}
	return b, atomicfile.Write(buildPath(), func(w io.Writer) error { return json.NewEncoder(w).Encode(b) })
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// newestFeature is what the shim takes from C++20 that g++ 10 lacks.
const newestFeature = "#include <bit>\nint bits = std::bit_cast<int>(1.0f);\n"

// findCompiler returns the words of its command.
func findCompiler(ctx context.Context) ([]string, error) {
	const advice = "install g++ 11 or later, or set CXX"
	compiler := strings.Fields(cmp.Or(strings.TrimSpace(os.Getenv("CXX")), "c++"))
	if _, err := exec.LookPath(compiler[0]); err != nil {
		return nil, fmt.Errorf("found no C++ compiler %q; %s", compiler[0], advice)
	}
	arguments := slices.Concat(compiler[1:], []string{"-std=c++20", "-fsyntax-only", "-xc++", "-"})
	trial := exec.CommandContext(ctx, compiler[0], arguments...)
	trial.Stdin = strings.NewReader(newestFeature)
	if output, err := trial.CombinedOutput(); err != nil {
		err = fmt.Errorf("%s cannot compile C++20; %s (%w):\n%.500s", compiler[0], advice, err, output)
		return nil, cmp.Or(ctx.Err(), err)
	}
	return compiler, nil
}

func compile(ctx context.Context, i installation, target string) error {
	compiler, err := findCompiler(ctx)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(target), 0o777); err != nil {
		return err
	}
	dir, err := os.MkdirTemp(filepath.Dir(target), "build")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if err := os.CopyFS(dir, source); err != nil {
		return err
	}
	// Conda links its libraries into the package. Beside the real ones lies the libstdc++ that they need.
	core, err := filepath.EvalSymlinks(filepath.Join(i.Libraries, "libc10.so"))
	if err != nil {
		return err
	}
	content, err := os.ReadFile(core)
	if err != nil {
		return err
	}
	abi := map[bool]string{true: "1", false: "0"}[bytes.Contains(content, []byte("St7__cxx11"))]
	built := filepath.Join(dir, "shim.so")
	arguments := append(compiler[1:], "-std=c++20", "-O2", "-shared", "-fPIC", "-D_GLIBCXX_USE_CXX11_ABI="+abi, filepath.Join(dir, "shim", "shim.cpp"), "-o", built)
	for _, include := range i.Includes {
		arguments = append(arguments, "-isystem", include)
	}
	// libtorch.so brings in CUDA, which registers itself and has no symbol that the shim names.
	arguments = append(arguments, "-L", filepath.Dir(core), "-Xlinker", "-rpath", "-Xlinker", filepath.Dir(core), "-Wl,--no-as-needed", "-ltorch", "-ltorch_cpu", "-lc10", "-ldl")
	if output, err := exec.CommandContext(ctx, compiler[0], arguments...).CombinedOutput(); err != nil {
		return cmp.Or(ctx.Err(), fmt.Errorf("%s could not compile against PyTorch %s (%w):\n%.2000s", compiler[0], i.Torch, err, output))
	}
	return os.Rename(built, target)
}
