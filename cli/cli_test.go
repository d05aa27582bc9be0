package cli_test

import (
	"errors"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/curbench-go/curbench/cli"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"curbench": cli.Main}) }

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			// No script may reach the network.
			env.Setenv("CURBENCH_MIRROR", "off://")
			env.Setenv("HF_HUB_OFFLINE", "1")
			env.Setenv("HF_HOME", filepath.Join(env.WorkDir, "hub"))
			env.Setenv("CURBENCH_DATA", filepath.Join(env.WorkDir, "data"))
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// exits CODE ARGUMENT… runs curbench, which must end with that code and without a stack trace.
			"exits": func(ts *testscript.TestScript, _ bool, args []string) {
				code := 0
				if exit, ok := errors.AsType[*exec.ExitError](ts.Exec("curbench", args[1:]...)); ok {
					code = exit.ExitCode()
				}
				if strconv.Itoa(code) != args[0] || stackTrace.MatchString(ts.ReadFile("stderr")) {
					ts.Fatalf("the exit code is %d", code)
				}
			},
			// find NAME PATTERN sets a variable to the one path that matches.
			"find": func(ts *testscript.TestScript, _ bool, args []string) {
				paths, _ := filepath.Glob(ts.MkAbs(args[1]))
				if len(paths) != 1 {
					ts.Fatalf("%s matches %v", args[1], paths)
				}
				ts.Setenv(args[0], paths[0])
			},
		},
	})
}

var stackTrace = regexp.MustCompile(`goroutine \d+`)

func wantOutput(t *testing.T, output string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(output, part) {
			t.Errorf("%q is missing from:\n%s", part, output)
		}
	}
}
