package sweep

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/curbench-go/curbench/internal/message/usage"
)

// ReadFile returns a grid for each YAML document of a file. A document maps Keys to a value or a list,
// "set" to the methods' parameters, and "combine" to true or false. With "tasks" it stands for the grids of
// some Suites, whose values its own replace.
func ReadFile(path string) ([]*Grid, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, usage.Errorf("%w", err)
	}
	return parse(content, path)
}

func parse(content []byte, path string) (grids []*Grid, err error) {
	for decoder := yaml.NewDecoder(bytes.NewReader(content)); ; {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF) && grids == nil:
			return nil, usage.Errorf("%s is empty", path)
		case errors.Is(err, io.EOF):
			return grids, nil
		case err != nil:
			return nil, usage.Errorf("%s, %s", path, cmp.Or(pasted(content), strings.TrimPrefix(err.Error(), "yaml: ")))
		}
		if root := document.Content[0]; root.Tag != "!!null" {
			r := &reader{Grid: &Grid{}, path: path}
			if err := r.mapping(root, r.entry); err != nil {
				return nil, err
			}
			if r.where != nil {
				r.where[""] = r.at(root)
			}
			for _, g := range r.tasks {
				g.take(r.Grid)
			}
			if grids = append(grids, r.tasks...); r.tasks == nil {
				grids = append(grids, r.Grid)
			}
		}
	}
}

// pasted names what a copy from a web page has left in a file, if anything. The parser's own message
// would point elsewhere.
func pasted(content []byte) string {
	for i, line := range strings.Split(string(content), "\n") {
		switch {
		case strings.HasPrefix(line, "```"):
			return fmt.Sprintf("line %d: ``` is Markdown, not YAML; delete the line", i+1)
		case strings.Contains(line, ":\u00a0") || strings.HasPrefix(line, "\u00a0"):
			return fmt.Sprintf("line %d: YAML needs plain spaces, and this line has a non-breaking one", i+1)
		}
	}
	return ""
}

type reader struct {
	*Grid
	path  string
	tasks []*Grid
}

func (r *reader) at(node *yaml.Node) string { return fmt.Sprintf("%s, line %d", r.path, node.Line) }

func (r *reader) mapping(node *yaml.Node, entry func(key string, at, value *yaml.Node) error) error {
	node = cmp.Or(node.Alias, node)
	if node.Kind != yaml.MappingNode {
		return usage.Errorf("%s: expected lines of the form KEY: VALUE", r.at(node))
	}
	seen := map[string]bool{}
	for pair := range slices.Chunk(node.Content, 2) {
		key := strings.ToLower(pair[0].Value)
		if seen[key] {
			return usage.Errorf("%s: %s is given twice", r.at(pair[0]), key)
		}
		seen[key] = true
		if err := entry(key, pair[0], cmp.Or(pair[1].Alias, pair[1])); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) entry(key string, at, value *yaml.Node) error {
	if key == "combine" {
		if value.Decode(&r.Combine) != nil {
			return usage.Errorf("%s: combine is true or false", r.at(at))
		}
		return nil
	}
	if key == "tasks" {
		return r.suites(at, value)
	}
	if key != "set" {
		return r.list(strings.ReplaceAll(key, "_", "-"), at, value)
	}
	return r.mapping(value, func(name string, at, value *yaml.Node) (err error) {
		if strings.Contains(name, ".") {
			err = r.list(name, at, value)
		} else {
			err = r.mapping(value, func(key string, at, value *yaml.Node) error { return r.list(name+"."+key, at, value) })
		}
		name, _, _ = strings.Cut(name, ".")
		if r.where != nil {
			r.where[name] = r.at(at)
		}
		return err
	})
}

func (r *reader) suites(at, node *yaml.Node) error {
	names := strings.Split(node.Value, ",")
	if node.Kind != yaml.ScalarNode && (node.Decode(&names) != nil || len(names) == 0) {
		return usage.Errorf("%s: tasks takes the names of suites", r.at(at))
	}
	for _, name := range names {
		grids, err := suiteGrids(strings.TrimSpace(name))
		if err != nil {
			return fmt.Errorf("%s: %w", r.at(at), err)
		}
		r.tasks = append(r.tasks, grids...)
	}
	return nil
}

// list takes a list, or one line with commas as on the command line.
func (r *reader) list(key string, at, node *yaml.Node) error {
	var texts []string
	switch node.Kind {
	case yaml.ScalarNode:
		texts = strings.Split(node.Value, ",")
	case yaml.SequenceNode:
		for _, item := range node.Content {
			item = cmp.Or(item.Alias, item)
			if item.Kind != yaml.ScalarNode {
				return usage.Errorf("%s: %s takes a flat list", r.at(item), key)
			}
			if err := r.Set(key, item.Value); err != nil {
				return fmt.Errorf("%s: %w", r.at(item), err)
			}
			texts = append(texts, item.Value)
		}
	}
	if err := r.Set(key, texts...); err != nil {
		return fmt.Errorf("%s: %w", r.at(at), err)
	}
	return nil
}
