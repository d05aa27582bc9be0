package vision

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/curbench-go/curbench/internal/reader/userfiles"
)

// mentionsImages matches the names that people give to folders and columns of images.
var mentionsImages = regexp.MustCompile(`(?i)image|img|photo|picture|jpe?g|png`).MatchString

// finder finds the images that a table's cells name.
type finder struct {
	dir   string // the table's
	split string // that the table is named for, if any
	// mostFolders limits the search, since a table may lie at the top of a whole disk.
	mostFolders int

	// byName has the images' paths from dir, by their names in lower case, with and without the
	// ending. It is nil until a cell is no path as it stands.
	byName map[string][]string
	splits map[string]bool // that their folders are named for
}

func newFinder(table string, mostFolders int) *finder {
	split := userfiles.SplitIn(filepath.Base(table))
	return &finder{dir: filepath.Dir(table), split: split, mostFolders: mostFolders}
}

// find returns the path of a cell's image. The error is fs.ErrNotExist if there is none.
func (f *finder) find(cell string) (string, error) {
	name := path.Clean(strings.ReplaceAll(cell, `\`, "/"))
	direct := filepath.FromSlash(name)
	if !filepath.IsAbs(direct) {
		direct = filepath.Join(f.dir, direct)
	}
	if isImage(name) && isFile(direct) {
		return direct, nil
	}
	if f.byName == nil {
		f.search()
	}
	name = strings.ToLower(name)
	found := slices.DeleteFunc(slices.Clone(f.byName[path.Base(name)]), func(image string) bool {
		return !agree(name, image) || f.isOtherSplit(image)
	})
	own := slices.DeleteFunc(slices.Clone(found), func(image string) bool { return splitOf(image) != f.split })
	if len(own) > 0 && f.split != "" {
		found = own
	}
	switch len(found) {
	case 0:
		return direct, fs.ErrNotExist
	case 1:
		return filepath.Join(f.dir, found[0]), nil
	}
	return "", fmt.Errorf("%.80q could be %s or %s; give the folder and the ending in the table",
		cell, filepath.Join(f.dir, found[0]), filepath.Join(f.dir, found[1]))
}

func isFile(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.Mode().IsRegular()
}

// agree reports whether one of two paths to files of one name ends in all the folders of the other.
// So a path from another machine is found again, and cat/1.jpg is not taken for dog/1.jpg.
func agree(name, image string) bool {
	folders := func(name string) string {
		dir, _ := path.Split(strings.ToLower(name))
		return "/" + strings.ReplaceAll(dir, "../", "")
	}
	return strings.HasSuffix(folders(name), folders(image)) || strings.HasSuffix(folders(image), folders(name))
}

// isOtherSplit keeps test/1.jpg from standing in for a train/1.jpg that is missing, and the reverse.
func (f *finder) isOtherSplit(image string) bool {
	split := splitOf(image)
	return f.splits[f.split] &&
		(f.split == userfiles.Train && split == userfiles.Test || f.split == userfiles.Test && split == userfiles.Train)
}

func splitOf(image string) string {
	split, _ := userfiles.SplitOfFolder(path.Dir(image))
	return split
}

// search lists the images below the table's folder, and below that folder's neighbours that are named
// for images. The nearest come first.
func (f *finder) search() {
	const deepest = 4
	f.byName, f.splits = map[string][]string{}, map[string]bool{}
	folders := []string{"."}
	own, _ := filepath.Abs(f.dir)
	neighbours, _ := os.ReadDir(filepath.Dir(own))
	for _, entry := range neighbours {
		if name := entry.Name(); mentionsImages(name) && name != filepath.Base(own) && entry.IsDir() {
			folders = append(folders, "../"+name)
		}
	}
	for i := 0; i < min(len(folders), f.mostFolders); i++ {
		entries, _ := os.ReadDir(filepath.Join(f.dir, folders[i]))
		for _, entry := range entries {
			name := path.Join(folders[i], entry.Name())
			switch {
			case userfiles.Hidden(entry.Name()):
			case isImage(name) && !entry.IsDir():
				f.add(name)
			case !entry.Type().IsRegular() && strings.Count(name, "/") < deepest: // a link may be a folder
				folders = append(folders, name)
			}
		}
	}
}

func (f *finder) add(image string) {
	name := strings.ToLower(path.Base(image))
	for _, key := range []string{name, strings.TrimSuffix(name, path.Ext(name))} {
		f.byName[key] = append(f.byName[key], image)
	}
	f.splits[splitOf(image)] = true
}
