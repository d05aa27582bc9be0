package cli

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/internal/setup"
	"github.com/curbench-go/curbench/internal/store"
	"github.com/curbench-go/curbench/model"
)

// spareInputs refuses an output that is, under any name, one of the inputs, a file in one that is a
// folder, or a file of any run. It also refuses standard output that goes into an input. A path that
// is empty or leads nowhere is passed over.
func spareInputs(inputs []string, outputs ...string) error {
	inputs = slices.Compact(slices.Sorted(slices.Values(inputs)))
	if stdout, err := os.Stdout.Stat(); err == nil && stdout.Mode().IsRegular() {
		for _, input := range inputs {
			if info, err := os.Stat(input); err == nil && os.SameFile(info, stdout) {
				return usage.Errorf("standard output goes into %s, which is an input; send it elsewhere", input)
			}
		}
	}

	search := inputSearch{replaced: map[string]fs.FileInfo{}, searched: map[string]bool{}}
	for _, output := range outputs {
		// A folder that is yet to be made may stand before a "..".
		for _, path := range []string{output, filepath.Clean(output)} {
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
				search.replaced[path] = info
				inputs = append(inputs, runAround(path))
			}
		}
	}
	if len(search.replaced) == 0 {
		return nil
	}
	for _, input := range inputs {
		if err := search.visit(input); err != nil {
			return err
		}
	}
	return nil
}

// inputSearch looks among inputs for the files that outputs would replace.
type inputSearch struct {
	replaced map[string]fs.FileInfo
	searched map[string]bool // folders, since links may lead in a circle
}

// neverRead has the endings of pages and figures. One that lies among data or in a run may be written again.
var neverRead = []string{".html", ".htm", ".md", ".tex", ".svg", ".pdf"}

func (s inputSearch) visit(path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return nil //nolint:nilerr // what cannot be found was not read
	}
	for output, replaced := range s.replaced {
		if os.SameFile(info, replaced) {
			return usage.Errorf("%s would replace the input %s; give the output another name", output, path)
		}
	}
	if !info.IsDir() {
		return nil
	}
	dir, _ := filepath.EvalSymlinks(path)
	if s.searched[dir] {
		return nil
	}
	s.searched[dir] = true
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if !entry.IsDir() && slices.Contains(neverRead, strings.ToLower(filepath.Ext(entry.Name()))) {
			continue
		}
		if err := s.visit(filepath.Join(dir, entry.Name())); err != nil {
			return err
		}
	}
	return nil
}

// runAround returns the folder of the run to which a file belongs, or "".
func runAround(file string) string {
	file, _ = filepath.EvalSymlinks(file)
	file, _ = filepath.Abs(file)
	dir := filepath.Dir(file)
	if filepath.Base(dir) == store.Model {
		dir = filepath.Dir(dir)
	}
	if !store.Folder(dir).Has(store.ConfigFile) || !store.Folder(dir).Has(store.ModelCard) {
		return ""
	}
	return dir
}

// inputsOf lists the files and folders that a config leads to, with those of further nets.
func (a *app) inputsOf(config curbench.Config, nets ...string) []string {
	inputs := append([]string{config.Pretrained, config.DataOptions.Truth}, config.Decisions...)
	if name, err := data.ParseName(config.Data); err == nil {
		inputs = append(inputs, cmp.Or(name.Source.Path(), setup.NewEnv(a.options).Store.Dir))
	}
	for _, net := range append([]string{config.Net}, nets...) {
		if spec, err := model.Find(net); err == nil {
			inputs = append(inputs, spec.Pretrained)
		}
	}
	return inputs
}

// runsWithInputs lists the runs in a folder, as deep as a report looks, and what each was made from.
func (a *app) runsWithInputs(dir string) (inputs []string) {
	dataDir := setup.NewEnv(a.options).Store.Dir
	for depth := range 5 {
		found, _ := fs.Glob(os.DirFS(dir), strings.Repeat("*/", depth)+store.ConfigFile)
		for _, file := range found {
			run := store.Folder(filepath.Join(dir, filepath.Dir(file)))
			inputs = append(inputs, string(run))
			var record store.Record
			if run.ReadJSON(store.ConfigFile, &record) != nil {
				continue
			}
			if record.Path != "" { // data that has moved is looked for in the data folder
				inputs = append(inputs, record.Path, filepath.Join(dataDir, filepath.Base(record.Path)))
				record.Data = ""
			}
			inputs = append(inputs, a.inputsOf(record.Config)...)
			for name, value := range record.Params {
				if path, ok := value.(string); ok && record.Hashes["param."+name] != "" {
					inputs = append(inputs, path)
				}
			}
		}
	}
	return inputs
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func sameFile(a, b string) bool {
	first, _ := os.Stat(a)
	second, _ := os.Stat(b)
	return os.SameFile(first, second) // false if either is nil
}
