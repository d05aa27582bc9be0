package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/declare/option"
	"github.com/curbench-go/curbench/internal/declare/protocol"
	"github.com/curbench-go/curbench/internal/setup"
	"github.com/curbench-go/curbench/internal/store"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
	"github.com/curbench-go/curbench/metric"
	"github.com/curbench-go/curbench/sweep"
	"github.com/curbench-go/curbench/tensor"
)

// parsed gives a command's flags to a struct.
func parsed(t *testing.T, name string, settings any, arguments ...string) *cobra.Command {
	t.Helper()
	command := &cobra.Command{Use: name}
	settingFlags(command.Flags(), settings)
	testenv.Must(t, command.ParseFlags(arguments))
	return command
}

// another returns a valid value that is not the default.
func another(f option.Field) string {
	names := map[string]string{"data": "nci1", "net": "gin", "method": "gce", "encoding": "latin-1"}
	switch f.Target().(type) {
	case *bool:
		return "true"
	case *int, *int64:
		return "64"
	case *float64:
		if f.Parse("0.25", new(float64)) == nil {
			return "0.25"
		}
		return "2.5"
	}
	if name, ok := names[f.Name]; ok {
		return name
	}
	if len(f.Choices) > 0 {
		return f.Choices[1]
	}
	return "it's"
}

func TestEverySettingReachesEveryPlace(t *testing.T) {
	commands := map[string]*cobra.Command{}
	for _, command := range (&app{}).root().Commands() {
		commands[command.Name()] = command
	}
	for i, f := range option.Fields(&curbench.Config{}) {
		t.Run(f.Name, func(t *testing.T) {
			text := another(f)
			for _, name := range []string{"run", "recommend", "audit"} {
				if commands[name].Flag(f.Name) == nil && !slices.Contains(f.Except, name) {
					t.Errorf("%s has no flag", name)
				}
			}
			if commands["sweep"].Flag(f.Axis) == nil {
				t.Error("sweep has no flag")
			}
			if len(f.Choices) > 0 && !slices.Contains(knownValues("run", f.Name), text) {
				t.Errorf("%s is not completed", text)
			}
			file := filepath.Join(t.TempDir(), "s.yaml")
			testenv.Must(t, os.WriteFile(file, []byte(f.Axis+": "+text), 0o666))
			_, err := sweep.ReadFile(file)
			testenv.Must(t, err)

			var usual, config, repeated curbench.Config
			parsed(t, "run", &usual)
			parsed(t, "run", &config, "--"+f.Name+"="+text)
			if got := option.Fields(&config)[i].String(); got != text {
				t.Fatalf("the flag gives %s, not %s", got, text)
			}
			parsed(t, "run", &repeated, setup.Arguments(config)...)
			if !reflect.DeepEqual(repeated, config) {
				t.Errorf("%q gives %+v", setup.Arguments(config), repeated)
			}
			record, err := json.Marshal(store.Record{Config: config})
			testenv.Must(t, err)
			value, _ := json.Marshal(option.Fields(&config)[i].Value())
			if !strings.Contains(string(record), fmt.Sprintf("%q:%s", f.Key, value)) {
				t.Errorf("run.json would be %s", record)
			}
			if f.Name != "imbalance" { // the kind of noise is told only with noise
				usual.Noise = 0.5
				config.Noise = cmp.Or(config.Noise, usual.Noise)
			}
			if sweep.Describe(config) == sweep.Describe(usual) {
				t.Errorf("the run is described as %s", sweep.Describe(config))
			}
		})
	}
}

func TestOneDeclarationAddsASetting(t *testing.T) {
	type wider struct {
		curbench.Config
		Warmup string `json:"warmup,omitempty" flag:"warmup" choices:"none linear" default:"none" except:"audit"`
	}
	var usual, changed, audited wider
	parsed(t, "run", &usual)
	parsed(t, "recommend", &changed, "--warmup", "LINEAR")
	if parsed(t, "audit", &audited).Flag("warmup") != nil {
		t.Error("audit has the flag")
	}
	testenv.Must(t, option.Check(&usual))
	testenv.Must(t, option.Check(&changed))
	before, _ := json.Marshal(usual.Config)
	if now, _ := json.Marshal(usual); string(now) != string(before) {
		t.Errorf("at its default it changes the record to %s", now)
	}
	if words := option.Describe(&changed); words != "warmup linear" {
		t.Errorf("it is described as %q", words)
	}
	fields := option.Fields(&changed)
	if words := fields[len(fields)-1].Arguments(); !slices.Equal(words, []string{"--warmup", "linear"}) {
		t.Errorf("it is repeated by %q", words)
	}
	testenv.WantError(t, option.Check(&wider{Warmup: "lineer"}), `did you mean "linear"`)
}

// A tag cannot name a constant, so these are written twice.
func TestTagsAgreeWithWhereSettingsAct(t *testing.T) {
	want := map[string]any{
		"noise-kind": data.NoiseKinds(),
		"metric":     metric.All(),
		"precision":  tensor.Precisions(),
		"schedule":   []string{setup.Constant, setup.Cosine},
	}
	for _, f := range option.Fields(&curbench.Config{}) {
		if list, ok := want[f.Name]; ok && fmt.Sprint(list) != fmt.Sprint(f.Choices) {
			t.Errorf("%s has the choices %v, not %v", f.Name, f.Choices, list)
		}
		if f.Name == "batch-size" && f.Default != strconv.Itoa(protocol.BatchSize) {
			t.Errorf("the default batch size is %s", f.Default)
		}
	}
}
