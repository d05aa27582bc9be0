package promises

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
)

// manualWorks follows the release's README, pages, tutorials and examples in a copy of the new tree.
func manualWorks(old, now tree, scratch string) (broken []string, err error) {
	if err := copyTree(now.dir, scratch); err != nil {
		return nil, err
	}
	// The examples keep the new go.mod and go.sum, which go mod tidy would give their user.
	const overlay = `rm -r docs examples/*/ &&
		cp -r "$0"/README.md "$0"/docs . && cp -r "$0"/examples/*/ examples`
	if _, err := call(scratch, "bash", "-c", overlay, old.dir); err != nil {
		return nil, err
	}
	_, err = call(scratch, "env",
		"PATH="+filepath.Dir(now.curbench)+":"+os.Getenv("PATH"),
		"PYTHONPATH="+filepath.Join(scratch, "python", "src"),
		"CURBENCH_BINARY="+now.curbench,
		".ci/manual", "--any-output")
	if err != nil {
		broken = append(broken, err.Error())
	}
	return broken, nil
}

// namesAreKept looks up the Go names that the release's pages show, most of which no example uses.
func namesAreKept(old, now tree, _ string) (broken []string, err error) {
	pages, err := call(old.dir, "grep", "-rh", "--include=*.md", "", "README.md", "docs")
	if err != nil {
		return nil, err
	}
	packages, err := call(old.dir, "go", "list", "./...")
	if err != nil {
		return nil, err
	}
	// Each prefix leads to what go doc takes before the name. The pages' variables are a method's.
	owners := map[string]string{"run": "./train Run.", "step": "./train Step."}
	for p := range strings.FieldsSeq(packages) {
		if !strings.Contains(p, "/internal/") && !strings.Contains(p, "/cmd/") {
			owners[path.Base(p)] = p + " "
		}
	}
	seen, looked := map[string]bool{}, 0
	for _, match := range qualifiedName.FindAllStringSubmatch(pages, -1) {
		shown, owner := match[0], owners[match[1]]
		if owner == "" || seen[shown] {
			continue
		}
		seen[shown] = true
		lookUp := strings.Fields("doc -c " + owner + match[2])
		if _, err := call(old.dir, "go", lookUp...); err != nil {
			continue // it is Python's
		}
		looked++
		if _, err := call(now.dir, "go", lookUp...); err != nil {
			broken = append(broken, shown+": removed")
		}
	}
	if looked == 0 {
		return nil, fmt.Errorf("go doc found none of the %d names in the release", len(seen))
	}
	return broken, nil
}

var qualifiedName = regexp.MustCompile(`\b([a-z]+)\.([A-Z]\w+)`)
