package testenv

import (
	"maps"
	"path/filepath"
	"testing"
)

// Mistakes lists the named datasets that have real mistakes and true labels.
var Mistakes = []string{"news", "music", "sentiment", "hausa", "semeval", "youtube"}

// MistakesDir returns a new data folder from which each of the Mistakes loads offline. It has them unpacked, so
// DIR/NAME and DIR/NAME-truth.csv serve as a user's own files too.
func MistakesDir(t testing.TB) string {
	t.Helper()
	files := map[string]string{}
	for _, name := range Mistakes {
		maps.Copy(files, Unzip(t, MistakesZip(t, name)))
	}
	return Folder(t, files)
}

// MistakesZip returns the path of the zip that has the tables of one of the Mistakes.
func MistakesZip(t testing.TB, name string) string {
	t.Helper()
	if name == "news" {
		return filepath.Join(Data(t), "own", "news.zip")
	}
	return filepath.Join(Data(t), "real", name+".zip")
}
