package vision

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/curbench-go/curbench/internal/reader/userfiles"
)

// tree is the folders that hold images, directly or further down.
type tree map[string]tree

func treeOf(files []*imageFile) tree {
	root := tree{}
	for _, file := range files {
		at := root
		for _, name := range foldersOf(file) {
			if at[name] == nil {
				at[name] = tree{}
			}
			at = at[name]
		}
	}
	return root
}

func foldersOf(file *imageFile) []string {
	names := strings.Split(file.id, "/")
	return names[:len(names)-1]
}

// wrapper returns the name of a tree's only folder if that has folders itself, or "".
func (t tree) wrapper() string {
	for name, inner := range t {
		if len(t) == 1 && len(inner) > 0 {
			return name
		}
	}
	return ""
}

// unwrapped passes through the wrappers that unpacking leaves, as in seg_train/seg_train/forest,
// and counts them. It stops at one of the classes.
func (t tree) unwrapped(classes map[string]bool) (inner tree, depth int) {
	for t.wrapper() != "" && !classes[fold(t.wrapper())] {
		t = t[t.wrapper()]
		depth++
	}
	return t, depth
}

func fold(name string) string { return strings.ToLower(strings.TrimSpace(name)) }

// layout says where the class folders are.
type layout struct {
	// wrappers counts the folders above the splits or the classes.
	wrappers int
	// splits has the folders that stand for one. It is empty if the classes are at the top.
	splits map[string]splitFolder
}

type splitFolder struct {
	split    string
	wrappers int // above its classes
}

// trainsByName reports whether a folder with folders in it is called train or the like, and nothing more.
func trainsByName(top tree) bool {
	for name, inner := range top {
		if userfiles.SplitCalled(name) == userfiles.Train && len(inner) > 0 {
			return true
		}
	}
	return false
}

// findLayout knows wrappers, and names that only mention a split, such as training_set.
func findLayout(top tree) (l layout, err error) {
	for top.wrapper() != "" && userfiles.SplitCalled(top.wrapper()) != userfiles.Train {
		top = top[top.wrapper()]
		l.wrappers++
	}
	names := slices.Sorted(maps.Keys(top))
	exact := trainsByName(top)
	l.splits = map[string]splitFolder{}
	classes := map[string]bool{}
	for _, name := range foldersFor(top, userfiles.Train) {
		inner, depth := top[name].unwrapped(nil)
		l.splits[name] = splitFolder{userfiles.Train, depth}
		for class := range inner {
			classes[fold(class)] = true
		}
	}
	trainFolders := len(l.splits)
	for _, split := range []string{userfiles.Valid, userfiles.Test} {
		for _, name := range foldersFor(top, split) {
			inner, depth := top[name].unwrapped(classes)
			shares := slices.ContainsFunc(slices.Collect(maps.Keys(inner)), func(class string) bool {
				return classes[fold(class)]
			})
			if shares {
				l.splits[name] = splitFolder{split, depth}
			} else if exact && userfiles.SplitCalled(name) != "" {
				l.splits[name] = splitFolder{split: split}
			}
		}
	}

	// Classes such as bullet_train and test_tube may have folders too, but then so do the others.
	others := 0
	for _, name := range names {
		if _, ok := l.splits[name]; !ok && len(top[name]) > 0 {
			others++
		}
	}
	heldOut := len(l.splits) > trainFolders && len(l.splits) > others
	alike := namedAlike(names)
	if exact || trainFolders > 0 && (heldOut || alike) {
		return l, nil
	}
	if alike {
		return l, fmt.Errorf("its folders %q are named for splits, and hold no folders of classes", names)
	}
	return layout{wrappers: l.wrappers}, nil
}

// foldersFor lists a split's folders that have folders in them. One that is called for it exactly
// shuts out those that only mention it, as TEST does TEST_SIMPLE.
func foldersFor(top tree, split string) []string {
	var called, mentioning []string
	for _, name := range slices.Sorted(maps.Keys(top)) {
		mentioned, _ := userfiles.SplitOfFolder(name)
		switch {
		case len(top[name]) == 0:
		case userfiles.SplitCalled(name) == split:
			called = append(called, name)
		case mentioned == split:
			mentioning = append(mentioning, name)
		}
	}
	if called != nil {
		return called
	}
	return mentioning
}

// namedAlike reports whether folders differ only in the split that they mention, one being training.
func namedAlike(names []string) bool {
	splits, rests := map[string]bool{}, map[string]bool{}
	for _, name := range names {
		split, rest := userfiles.SplitOfFolder(name)
		splits[split] = true
		rests[rest] = true
	}
	return len(rests) == 1 && len(splits) > 1 && splits[userfiles.Train] && !splits[""]
}

// place gives each image its split and class, and returns those that have both. Their order, and so
// the run, does not hang on how a folder's name is spelled.
func (l layout) place(files []*imageFile) (placed []*imageFile, outside userfiles.Tally, err error) {
	keys := map[*imageFile]string{}
	for _, file := range files {
		names := strings.Split(file.id, "/")
		names = names[min(l.wrappers, len(names)-1):]
		file.split = userfiles.Train
		if len(l.splits) > 0 {
			folder := l.splits[names[0]]
			file.split = folder.split
			names = names[min(1+folder.wrappers, len(names)):]
		}
		if file.split == "" || len(names) < 2 {
			outside.Add(file.path)
			continue
		}
		file.class = names[0]
		file.depth = len(names) - 1
		rank := slices.Index([]string{userfiles.Train, userfiles.Valid, userfiles.Test}, file.split)
		keys[file] = fmt.Sprint(rank, fold(file.class), "\x00", strings.Join(names[1:], "/"))
		placed = append(placed, file)
	}
	if placed == nil {
		return nil, outside, errors.New("no image lies in a class folder")
	}
	slices.SortStableFunc(placed, func(a, b *imageFile) int { return strings.Compare(keys[a], keys[b]) })
	return placed, outside, nil
}

// notes names the folders that were taken for splits, unless their names say just that.
func (l layout) notes() (notes []string) {
	words := map[string]string{
		userfiles.Train: "training",
		userfiles.Valid: "validation",
		userfiles.Test:  "test",
	}
	for _, name := range slices.Sorted(maps.Keys(l.splits)) {
		if userfiles.SplitCalled(name) == "" {
			notes = append(notes, fmt.Sprintf("%q is %s data", name, words[l.splits[name].split]))
		}
	}
	return notes
}
