package curbench_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/internal/store"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
	"github.com/curbench-go/curbench/method"
	"github.com/curbench-go/curbench/report"
	"github.com/curbench-go/curbench/train"
)

type firstEdition struct {
	Count int `param:"count"`
}

func (m *firstEdition) Select(run *train.Run) []int { return run.All()[:m.Count] }

// secondEdition has other names in Go, and a parameter whose default is a new behaviour.
type secondEdition struct {
	Size int `param:"count"`
	Skip int `param:"skip" was:"0"`
}

func (m *secondEdition) Select(run *train.Run) []int { return run.All()[m.Skip:][:m.Size] }

// register adds a method, and returns the Spec that a later build would change.
func register(t *testing.T, spec method.Spec) *method.Spec {
	method.Register(spec)
	registered, err := method.Lookup(spec.Name)
	testenv.Must(t, err)
	return registered
}

func runIn(t *testing.T, out, name string, params map[string]any) *curbench.Result {
	t.Helper()
	config := curbench.Config{Data: "motifs", Net: "gcn", Epochs: 1, Method: name, Params: params}
	result, err := curbench.Run(t.Context(), config, curbench.Options{Out: out})
	testenv.Must(t, err)
	return result
}

func reportOf(t *testing.T, out string) string {
	r, err := report.Read(out)
	testenv.Must(t, err)
	var text strings.Builder
	testenv.Must(t, r.Write(&text, "text"))
	return strings.Join(strings.Fields(text.String()), " ")
}

func TestANewParameterLeavesStoredRunsFound(t *testing.T) {
	out := t.TempDir()
	spec := register(t, method.Spec{Name: "grows", Revision: 1, New: func() any { return &firstEdition{Count: 9} }})
	first := runIn(t, out, "grows", nil)

	spec.New = func() any { return &secondEdition{Size: 9} }
	if again := runIn(t, out, "grows", nil); !again.Stored || again.Dir != first.Dir {
		t.Errorf("the run in %s was trained again, in %s", first.Dir, again.Dir)
	}
	spec.New = func() any { return &secondEdition{Size: 9, Skip: 5} }
	if again := runIn(t, out, "grows", map[string]any{"skip": "0.0"}); !again.Stored {
		t.Error("the old behaviour, spelled out, was trained again")
	}
	if changed := runIn(t, out, "grows", nil); changed.Stored || changed.Params["skip"] != 5 {
		t.Errorf("the new behaviour gave %+v", changed)
	}
	if text := reportOf(t, out); !strings.Contains(text, "grows skip=0 1 ") || strings.Contains(text, "#") {
		t.Errorf("the report does not name the old run by its parameter: %s", text)
	}
}

func TestARevisionStandsInForTheExecutable(t *testing.T) {
	out := t.TempDir()
	spec := register(t, method.Spec{Name: "revised", New: func() any { return &firstEdition{Count: 9} }})
	for revision := range 3 {
		spec.Revision = revision
		result := runIn(t, out, "revised", nil)
		folder, err := store.Folder(result.Dir).Open()
		testenv.Must(t, err)
		if _, hashed := folder.Record.Hashes[store.Executable]; hashed != (revision == 0) || result.Stored {
			t.Errorf("at revision %d the hashes are of %v", revision, slices.Sorted(maps.Keys(folder.Record.Hashes)))
		}
	}
	text := reportOf(t, out)
	for _, want := range []string{"differ only by the method's revision", "(build ", "(revision 1)", "(revision 2)"} {
		if !strings.Contains(text, want) {
			t.Errorf("the report lacks %q: %s", want, text)
		}
	}
}
