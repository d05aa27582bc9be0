package mistakes_test

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
)

func TestNamesReadAsTheirFoldersDo(t *testing.T) {
	dir := testenv.MistakesDir(t)
	wrong := map[string]int{"news": 1975, "music": 206, "sentiment": 1054, "hausa": 1030, "semeval": 344, "youtube": 227}
	for _, name := range testenv.Mistakes {
		t.Run(name, func(t *testing.T) {
			named, err := testenv.Load(t, name, dir)
			testenv.Must(t, err)
			zipped, err := testenv.Load(t, name, filepath.Dir(testenv.MistakesZip(t, name)))
			testenv.Must(t, err)
			if zipped.Hash() != named.Hash() {
				t.Error("the zip has another hash than its content")
			}
			parsed, err := data.ParseName(name)
			testenv.Must(t, err)
			if source := parsed.Source; named.Sizes() != source.Sizes || len(named.Classes) != source.Classes {
				t.Errorf("it has %v and %d classes, which is not what is listed", named.Sizes(), len(named.Classes))
			}

			mistaken := 0
			for row, label := range named.Labels {
				if label != named.Truth[row] {
					mistaken++
				}
			}
			if mistaken != wrong[name] {
				t.Errorf("%d labels are wrong", mistaken)
			}

			folder, err := data.ParseName(filepath.Join(dir, name))
			testenv.Must(t, err)
			own, err := folder.Source.As(parsed.Source.Domain).Load(t.Context(), data.Store{}, data.Options{})
			testenv.Must(t, err)
			own.Truth = named.Truth
			if own.Hash() != named.Hash() {
				t.Error("the folder has another hash")
			}
			a, err := named.Split(data.Setting{}, 3)
			testenv.Must(t, err)
			b, err := own.Split(data.Setting{}, 3)
			testenv.Must(t, err)
			if !slices.Equal(a.Train, b.Train) || !slices.Equal(a.Valid, b.Valid) {
				t.Error("the folder is split otherwise")
			}
		})
	}
}

func TestOwnFilesKeepTheirName(t *testing.T) {
	t.Chdir(testenv.Folder(t, map[string]string{"news/train.csv": "text,label\n"}))
	for name, path := range map[string]string{"news": "news", "news-noise-0.2": "news", "youtube-noise-0.2": ""} {
		parsed, err := data.ParseName(name)
		testenv.Must(t, err)
		if parsed.Source.Path() != path || parsed.String() != name {
			t.Errorf("%s is %s, at the path %q", name, parsed, parsed.Source.Path())
		}
	}
}

func TestCopiesThatAreAmiss(t *testing.T) {
	whole := testenv.Unzip(t, testenv.MistakesZip(t, "youtube"))
	load := func(file string, change func(string) string) (*data.Dataset, error) {
		files := maps.Clone(whole)
		files[file] = change(files[file])
		return testenv.Load(t, "youtube", testenv.Folder(t, files))
	}
	_, err := load("youtube-truth.csv", func(s string) string { return strings.Replace(s, "n1,", "m1,", 1) })
	testenv.WantError(t, err, `gives "n1" none of the classes`)
	_, err = load("youtube/test.csv", func(s string) string { return s + "t250,short\n" })
	testenv.WantError(t, err, "test.csv", "line 252")
	d, err := load("youtube/test.csv", func(s string) string { return s + "t250,one more,HAM\n" })
	testenv.Must(t, err)
	if !strings.Contains(fmt.Sprint(d.Warnings), "does not have the sizes of the public one") {
		t.Errorf("the warnings are %q", d.Warnings)
	}
}
