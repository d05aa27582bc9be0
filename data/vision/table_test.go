package vision_test

import (
	"fmt"
	"image"
	"image/color"
	"path/filepath"
	"strings"
	"testing"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/data/vision"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
)

// greys gives each of twelve images its number as its level, plus an offset.
func greys(files map[string]string, pattern string, offset int) map[string]string {
	for i := range 12 {
		picture := image.NewGray(image.Rect(0, 0, 1, 1))
		picture.SetGray(0, 0, color.Gray{Y: uint8(offset + i)})
		files[fmt.Sprintf(pattern, i)] = testenv.PNG(picture)
	}
	return files
}

func listOf(header, pattern string) string {
	lines := []string{header}
	for i := range 12 {
		lines = append(lines, fmt.Sprintf(pattern, i)+[]string{",even", ",odd"}[i%2])
	}
	return strings.Join(lines, "\n") + "\n"
}

func loadListed(t *testing.T, path string, options data.Options) (*data.Dataset, error) {
	t.Helper()
	name, err := data.ParseName(path)
	testenv.Must(t, err)
	return name.Source.With(options).Load(t.Context(), data.Store{}, options)
}

// wantGreys checks that each row has the image and the label of its number.
func wantGreys(t *testing.T, d *data.Dataset, levels ...int) {
	t.Helper()
	set, ok := d.Examples.(*vision.Set)
	if !ok || set.Len() != len(levels) {
		t.Fatalf("read %T: %s", d.Examples, d.Summary())
	}
	for row, level := range levels {
		if got := int(set.Images[row][0]); got != level || d.Classes[d.Labels[row]] != []string{"even", "odd"}[level%2] {
			t.Errorf("the row %d has the image %d and the label %s", row, got, d.Classes[d.Labels[row]])
		}
	}
}

func TestATableNamesItsImagesInAnyWay(t *testing.T) {
	for name, c := range map[string]struct{ images, table, header, cell string }{
		"relative":        {"images/p%d.png", "a.csv", "path,label", "images/p%d.png"},
		"beside":          {"p%d.png", "a.csv", "x,kind", "./p%d.png"},
		"in a folder":     {"raw/all/p%d.PNG", "a.csv", "file,label", "p%d.png"},
		"backslashes":     {"images/p%d.png", "a.csv", "file,label", `images\p%d.png`},
		"another machine": {"images/p%d.png", "a.csv", "file,label", `C:\data\images\p%d.png`},
		"no ending":       {"train/%d.png", "a.csv", "id,has_cactus", "%d"},
		"a neighbour":     {"images/p%d.png", "lists/a.csv", "image_id,label", "p%d"},
		"two parts":       {"images_part_1/p%d.png", "a.csv", "image_id,label", "p%d"},
		"no header":       {"images/p%d.png", "a.csv", "", "p%d.png"},
	} {
		t.Run(name, func(t *testing.T) {
			files := greys(map[string]string{c.table: strings.TrimPrefix(listOf(c.header, c.cell), "\n")}, c.images, 0)
			if name == "two parts" {
				files["images_part_2/p3.png"] = files["images_part_1/p3.png"]
				delete(files, "images_part_1/p3.png")
			}
			table := filepath.Join(testenv.Folder(t, files), c.table)
			for _, path := range []string{table, filepath.Dir(table)} {
				d, err := loadListed(t, path, data.Options{})
				testenv.Must(t, err)
				wantGreys(t, d, data.Span(0, 12)...)
			}
		})
	}

	elsewhere := testenv.Folder(t, greys(map[string]string{}, "p%d.png", 0))
	d, err := loadListed(t, testenv.Folder(t, map[string]string{"a.csv": listOf("f,label", filepath.Join(elsewhere, "p%d.png"))}), data.Options{})
	testenv.Must(t, err)
	wantGreys(t, d, data.Span(0, 12)...)
}

func TestEachSplitsTableFindsItsOwnImages(t *testing.T) {
	list := listOf("id,label", "%d")
	files := map[string]string{"train.csv": list, "test.csv": list, "sample_submission.csv": list}
	greys(greys(files, "train_images/%d.png", 0), "test_images/%d.png", 12)
	d, err := loadListed(t, testenv.Folder(t, files), data.Options{})
	testenv.Must(t, err)
	wantGreys(t, d, data.Span(0, 24)...)
	if len(d.Test) != 12 || len(d.Warnings) > 0 {
		t.Error(d.Summary())
	}

	delete(files, "train_images/3.png")
	_, err = loadListed(t, testenv.Folder(t, files), data.Options{})
	testenv.WantError(t, err, "1 of the 24 images", `"3"`, "line 5")
}

func TestMissingImages(t *testing.T) {
	files := map[string]string{"a.csv": listOf("image,label", "p%d.png")}
	_, err := loadListed(t, testenv.Folder(t, files), data.Options{})
	testenv.WantError(t, err, "none of the images", "p0.png")

	delete(greys(files, "images/p%d.png", 0), "images/p1.png")
	d, err := loadListed(t, testenv.Folder(t, files), data.Options{SkipUnreadable: true})
	testenv.Must(t, err)
	wantGreys(t, d, append([]int{0}, data.Span(2, 12)...)...)

	// The second example is the table's third row.
	copied := filepath.Join(t.TempDir(), "copy")
	testenv.Must(t, d.Origin.Copy(t.Context(), copied, map[int]string{1: ""}))
	d, err = loadListed(t, copied, data.Options{SkipUnreadable: true})
	testenv.Must(t, err)
	wantGreys(t, d, append([]int{0}, data.Span(3, 12)...)...)
}

func TestTheColumnOfImagesCanBeNamed(t *testing.T) {
	files := map[string]string{"a.csv": listOf("left,right,label", "l%[1]d.png,r%[1]d.png")}
	dir := testenv.Folder(t, greys(greys(files, "l%d.png", 0), "r%d.png", 12))
	_, err := loadListed(t, dir, data.Options{})
	testenv.WantError(t, err, `"left" "right"`, "--image-column")
	d, err := loadListed(t, dir, data.Options{ImageColumn: "Right"})
	testenv.Must(t, err)
	wantGreys(t, d, data.Span(12, 24)...)
}

func TestClassFoldersWinOverATableThatAgreesWithThem(t *testing.T) {
	files := greys(greys(map[string]string{}, "cat/c%d.png", 0), "dog/d%d.png", 12)
	files["some.csv"] = "file,label\ncat/c0.png,0\ncat/c1.png,0\ndog/d0.png,1\n"
	d, err := loadListed(t, testenv.Folder(t, files), data.Options{})
	testenv.Must(t, err)
	if len(d.Labels) != 24 || d.Classes[0] != "cat" {
		t.Error(d.Summary())
	}
}

func TestNumbersWithoutAHeaderAreNotTheNumberedPhotosNearby(t *testing.T) {
	files := greys(map[string]string{}, "other/%d.png", 0)
	for row := range 12 {
		files["rows.csv"] += fmt.Sprintf("%d,1.5,2.5,3.5,%c\n", 1+row%3, 'a'+row%2)
	}
	name, err := data.ParseName(filepath.Join(testenv.Folder(t, files), "rows.csv"))
	testenv.Must(t, err)
	if name.Source.With(data.Options{NoHeader: true}).Domain == data.Vision {
		t.Error("the table is taken for one of images")
	}
}
