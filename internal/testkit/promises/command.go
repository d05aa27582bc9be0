package promises

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// commands are the release's, each with its flags and those that all share.
var commands = []string{
	"run", "sweep", "sweep-task", "report", "evaluate", "examples", "predict", "list",
	"audit", "recommend", "export", "gpu setup", "gpu check",
}

// flagsAreKept compares each command's flags: their names, the kinds of their values and their defaults.
func flagsAreKept(old, now tree, scratch string) (broken []string, err error) {
	for _, command := range commands {
		before, err := flagsOf(old, command, scratch)
		if err != nil {
			return nil, err
		}
		after, err := flagsOf(now, command, scratch)
		if err != nil {
			broken = append(broken, err.Error())
			continue
		}
		if was, has := before["--precision"]; has { // its default now depends on the net: see the changelog
			before["--precision"] = strings.TrimSuffix(was, ` (default "fp32")`)
		}
		broken = append(broken, changed(command+" ", before, after)...)
	}
	return broken, nil
}

var (
	flagLine = regexp.MustCompile(`(?m)^ +(?:-\w, )?(--[\w-]+)(?:\[=\S+\])?( \S+)?  +(.*)$`)
	// A default in words is part of the help, and free to change.
	printedDefault = regexp.MustCompile(`\(default ("[^"]*"|\d[\w.]*)\)$`)
)

func flagsOf(t tree, command, scratch string) (map[string]string, error) {
	help, err := call(scratch, t.curbench, append(strings.Fields(command), "--help")...)
	if err != nil {
		return nil, err
	}
	if !strings.Contains(help, "Usage:\n  curbench "+command+" ") {
		return nil, fmt.Errorf("%s: removed", command)
	}
	flags := map[string]string{}
	for _, match := range flagLine.FindAllStringSubmatch(help, -1) {
		name, kind, text := match[1], match[2], match[3]
		// A placeholder in capitals is free to change too.
		if kind != strings.ToLower(kind) {
			kind = " string"
		}
		flags[name] = strings.TrimSpace("takes" + kind + " " + printedDefault.FindString(text))
	}
	if flags["--out"] == "" {
		return nil, fmt.Errorf("cannot read the flags of %s from its help:\n%s", command, help)
	}
	return flags, nil
}

// resultFieldsAreKept compares the fields of result.json, and the kinds of their values.
func resultFieldsAreKept(old, now tree, scratch string) (broken []string, err error) {
	before, err := resultFields(old, filepath.Join(scratch, "old"))
	if err != nil {
		return nil, err
	}
	after, err := resultFields(now, filepath.Join(scratch, "now"))
	if err != nil {
		return nil, err
	}
	return changed("result.json: ", before, after), nil
}

// resultFields makes a run that has every field: with noise, a teacher, parameters and a warning.
func resultFields(t tree, dir string) (map[string]string, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	table := "text,label\n" + strings.Repeat("a b,yes\nb c,no\n", 20) + "c,\n"
	files := map[string]string{"texts.csv": table, "vocab.txt": "[PAD]\n[UNK]\n[CLS]\n[SEP]\na\nb\nc\n"}
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666); err != nil {
			return nil, err
		}
	}
	const arguments = "run --data texts.csv-noise-0.4 --net lstm --pretrained . --method ttcl --epochs 1"
	if _, err := call(dir, t.curbench, strings.Fields(arguments)...); err != nil {
		return nil, err
	}
	paths, _ := filepath.Glob(filepath.Join(dir, "runs", "*_ttcl_*", "result.json"))
	if len(paths) != 1 {
		return nil, fmt.Errorf("%s left the results %v", t.curbench, paths)
	}
	content, err := os.ReadFile(paths[0])
	if err != nil {
		return nil, err
	}
	var result map[string]any
	if err := json.Unmarshal(content, &result); err != nil {
		return nil, err
	}
	fields := map[string]string{}
	addFields(fields, "", result)
	return fields, nil
}

func addFields(fields map[string]string, prefix string, object map[string]any) {
	for key, value := range object {
		fields[prefix+key] = fmt.Sprintf("%T", value)
		if inner, ok := value.(map[string]any); ok {
			addFields(fields, prefix+key+".", inner)
		}
	}
}

// changed lists the entries that are gone, or no longer the same.
func changed(prefix string, before, after map[string]string) (messages []string) {
	for name, was := range before {
		is, kept := after[name]
		if !kept {
			messages = append(messages, prefix+name+": removed")
		} else if is != was {
			messages = append(messages, fmt.Sprintf("%s%s: changed from %q to %q", prefix, name, was, is))
		}
	}
	return messages
}
