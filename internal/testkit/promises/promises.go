// Package promises compares the working tree with the last release, from outside: what its manual
// showed still works. It is a module of its own, so that go test ./... needs no git history.
package promises

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// release is the last one's commit.
const release = "ca494fe"

// tree is the source of one version, with its command built.
type tree struct {
	dir      string
	curbench string
}

// A gate lists how the new tree breaks a promise. Its error is one that kept it from looking.
type gate func(old, now tree, scratch string) (broken []string, err error)

var gates = map[string]gate{
	"manual":  manualWorks,
	"names":   namesAreKept,
	"flags":   flagsAreKept,
	"results": resultFieldsAreKept,
}

// checkOut writes the release's source into a folder.
func checkOut(repository, dir string) error {
	archive := dir + ".tar"
	if _, err := call(repository, "git", "archive", "--output", archive, release); err != nil {
		return fmt.Errorf("the gates need the history back to %s: %w", release, err)
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	_, err := call(dir, "tar", "-xf", archive)
	return err
}

// copyTree copies the files of a working tree, without those that git ignores.
func copyTree(from, to string) error {
	const script = `git ls-files -z --cached --others --exclude-standard |
		tar -c --ignore-failed-read --null -T - | tar -x -C "$0" && git init -q "$0"`
	_, err := call(from, "bash", "-o", "pipefail", "-c", script, to)
	return err
}

// build compiles a tree's command into a folder.
func build(dir, bin string) (tree, error) {
	t := tree{dir: dir, curbench: filepath.Join(bin, "curbench")}
	_, err := call(dir, "go", "build", "-buildvcs=false", "-o", t.curbench, "./cmd/curbench")
	return t, err
}

// call returns a program's standard output.
func call(dir, program string, arguments ...string) (string, error) {
	var log strings.Builder
	command := exec.Command(program, arguments...)
	command.Dir = dir
	command.Stderr = &log
	output, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", command, err, &log)
	}
	return string(output), nil
}
