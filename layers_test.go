package curbench_test

import (
	"os/exec"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/curbench-go/curbench/internal/testkit/testenv"
)

const module = "github.com/curbench-go/curbench"

// layers is the table in docs/architecture.md. A name stands for the packages below it too, unless
// they are listed themselves.
var layers = []string{
	"cmd internal/leaderboard internal/testkit",
	"cli",
	"internal/loopserver internal/pymethod internal/engine/gpucheck",
	"audit recommend review",
	"internal/subject",
	"sweep",
	"report",
	".",
	"internal/pool",
	"internal/compare",
	"internal/run",
	"internal/run/trained internal/forecast",
	"internal/run/task internal/store",
	"internal/run/frozen internal/setup",
	"internal/defaults internal/engine/checknets",
	"method",
	"train",
	"internal/judge",
	"model",
	"data/mistakes data/public",
	"data/vision data/text data/graph data/tabular",
	"internal/reader internal/fetch/hub",
	"data",
	"internal/describe nn optim metric internal/weights internal/wire internal/engine/opcheck",
	"tensor",
	"internal/engine",
	"internal/codec",
	"internal/declare internal/disk internal/fetch internal/maths internal/message internal/slurm results",
}

func layerOf(t *testing.T, name string) int {
	for above := name; ; above = path.Dir(above) {
		layer := slices.IndexFunc(layers, func(names string) bool { return slices.Contains(strings.Fields(names), above) })
		if layer >= 0 {
			return layer
		}
		if path.Dir(above) == "." {
			t.Fatalf("%s is in no layer", name)
		}
	}
}

func TestImportsPointDown(t *testing.T) {
	inModule := func(name string) string { return path.Clean("./" + strings.TrimPrefix(name, module)) }
	list := testenv.Run(t, exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./..."))
	checked := 0
	for line := range strings.Lines(list) {
		names := slices.DeleteFunc(strings.Fields(line), func(name string) bool { return !strings.HasPrefix(name, module) })
		for _, name := range names[min(len(names), 1):] {
			user, used := inModule(names[0]), inModule(name)
			if layerOf(t, used) < layerOf(t, user) {
				t.Errorf("%s imports %s, which is above it", user, used)
			}
			checked++
		}
	}
	if checked == 0 {
		t.Errorf("there is no import in %q", list)
	}
}
