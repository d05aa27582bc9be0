package text_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/data/text"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
)

func remark(i int) string {
	return fmt.Sprintf("the %s %s came on a %s day", []string{"red", "old", "new", "big", "odd"}[i%5],
		[]string{"lamp", "fan", "pan", "cup", "rug", "bed", "pot"}[i%7], []string{"wet", "dry", "hot"}[i%3])
}

func rowsOf(header string, row func(i int) string) string {
	lines := []string{header}
	for i := range 100 {
		lines = append(lines, row(i))
	}
	return strings.Join(lines, "\n") + "\n"
}

func othersOf(d *data.Dataset) []string { return d.Examples.(*text.Set).OtherColumns() }

func TestTextIsFoundByItsContent(t *testing.T) {
	for header, row := range map[string]func(i int) string{
		"Review Text,Age,label":    func(i int) string { return fmt.Sprintf("%s,%d,%d", remark(i), 20+i%37, i%2) },
		"Bemerkung,category,class": func(i int) string { return fmt.Sprintf("%s,c%d,%d", remark(i), i%3, i%2) },
		"notes,weight,returned":    func(i int) string { return fmt.Sprintf("%s,%d.5,%d", remark(i), i%37, i%2) },
		"story,title,label":        func(i int) string { return fmt.Sprintf("%s,a lamp %c,%d", remark(i), 'a'+i%26, i%2) },
	} {
		path := filepath.Join(testenv.Folder(t, map[string]string{"a.csv": rowsOf(header, row)}), "a.csv")
		name, err := data.ParseName(path)
		testenv.Must(t, err)
		d, err := testenv.LoadPath(t, path, data.Options{})
		testenv.Must(t, err)
		if first := d.Examples.(*text.Set).First[1]; first != remark(1) || len(d.Classes) != 2 || !name.Source.Suits(data.Options{}) {
			t.Errorf("%s: read %q, %s", header, first, d.Summary())
		}
		if name.Source.Suits(data.Options{IgnoreColumns: strings.Split(header, ",")[:1]}) && !strings.Contains(header, "title") {
			t.Errorf("%s is a table of texts without its text", header)
		}
	}
}

func TestNamesAreNoText(t *testing.T) {
	content := rowsOf("name,age,label", func(i int) string {
		return fmt.Sprintf(`"Smith%c, Mr. John%c Harris",%d,%d`, 'a'+i%26, 'a'+i/26, 20+i%37, i%2)
	})
	name, err := data.ParseName(filepath.Join(testenv.Folder(t, map[string]string{"a.csv": content}), "a.csv"))
	testenv.Must(t, err)
	if name.Source.Suits(data.Options{}) {
		t.Error("the names were taken for the text")
	}
}

func TestColumnsThatTellNothingNewKeepTheHash(t *testing.T) {
	plain, err := loadFile(t, "a.csv", rowsOf("text,label", func(i int) string { return fmt.Sprint(remark(i), ",", i/50) }), data.Options{})
	testenv.Must(t, err)
	for name, cell := range map[string]func(i int) any{
		"label_text": func(i int) any { return []string{"bad", "good"}[i/50] },
		"verdict":    func(i int) any { return []string{"bad", "good"}[min(i+1, 99)/50] },
		"stars":      func(i int) any { return 1 + i%2 + 3*(i/50) },
		"uuid":       func(i int) any { return fmt.Sprintf("u-%x", i*7919) },
		"annotator":  func(i int) any { return []string{"ann", "bo", "cy"}[i%3] },
		"language":   func(int) any { return "en" },
		"blank":      func(int) any { return "" },
	} {
		content := rowsOf("text,label,"+name, func(i int) string { return fmt.Sprintf("%s,%d,%v", remark(i), i/50, cell(i)) })
		d, err := loadFile(t, "a.csv", content, data.Options{})
		testenv.Must(t, err)
		if d.Hash() != plain.Hash() || len(d.Warnings) > 0 {
			t.Errorf("%s: %s", name, d.Summary())
		}
	}
}

func TestOtherColumnsStayWithTheirRows(t *testing.T) {
	content := rowsOf("uuid,text,amount,label", func(i int) string {
		cells := []string{fmt.Sprintf("u-%x", i*7919), remark(i), fmt.Sprint(i, ".5"), fmt.Sprint(i % 2)}
		switch i {
		case 3:
			cells[2] = ""
		case 5:
			cells[1] = ""
		case 99:
			cells[3] = ""
		}
		return strings.Join(cells, ",")
	})
	d, err := loadFile(t, "a.csv", content, data.Options{})
	testenv.Must(t, err)
	if !slices.Equal(othersOf(d), []string{"amount"}) || len(d.Labels) != 99 || len(d.Warnings) != 1 {
		t.Fatal(d.Summary())
	}
	// The rows 4 and 6 have the mean 5.5 and the deviation 1. The second input marks a row without a value.
	got := d.Examples.(*text.Set).OtherFeatures([]int{3, 4, 6}).Load([]int{3, 4, 5, 6})
	if !testenv.Near(got, []float64{0, 1, -1, 0, 0, 0, 1, 0}, 1e-6) {
		t.Errorf("the inputs are %v", got)
	}

	d, err = loadFile(t, "a.csv", content, data.Options{IgnoreColumns: []string{"Amount"}})
	testenv.Must(t, err)
	if othersOf(d) != nil || len(d.Labels) != 98 {
		t.Errorf("without the amount: %s", d.Summary())
	}
}

func TestAColumnThatTheTestFileLacksIsNoInput(t *testing.T) {
	d, err := testenv.LoadPath(t, testenv.Folder(t, map[string]string{
		"train.csv": rowsOf("text,shop,size,label", func(i int) string { return fmt.Sprintf("%s,s%d,%d,%d", remark(i), i%3, i%7, i%2) }),
		"test.csv":  "text,size,label\nfine,3,1\nbroken,2,0\n",
	}), data.Options{})
	testenv.Must(t, err)
	if !slices.Equal(othersOf(d), []string{"size"}) || len(d.Test) != 2 {
		t.Error(d.Summary())
	}
}

func TestRowsWithOneTextAreAGroupButNoCopies(t *testing.T) {
	content := rowsOf("text,hour,label", func(i int) string { return fmt.Sprintf("%s,%d.5,%d", remark(i/2), i%23, i/2%2) })
	d, err := loadFile(t, "a.csv", content, data.Options{})
	testenv.Must(t, err)
	if d.Groups == nil || d.Groups[0] != d.Groups[1] || d.Groups[1] == d.Groups[2] || d.Copies != nil && d.Copies[1] != 1 {
		t.Errorf("the groups are %v, and the copies %v", d.Groups, d.Copies)
	}
}

func TestATextNetLearnsNoNamesOfImages(t *testing.T) {
	content := rowsOf("text,label", func(i int) string { return fmt.Sprintf("cat.%d.JPG,%d", i, i%2) })
	name, err := data.ParseName(filepath.Join(testenv.Folder(t, map[string]string{"a.csv": content}), "a.csv"))
	testenv.Must(t, err)
	options := data.Options{TextColumns: []string{"text"}}
	_, err = name.Source.With(options).Load(t.Context(), data.Store{}, options)
	testenv.WantError(t, err, "names of images")
}

func TestAGroupThatOnlyTheOtherColumnsShowIsKept(t *testing.T) {
	content := rowsOf("text,konto,income,debt,label", func(i int) string {
		owner := i / 4
		return fmt.Sprintf("%s,k%c,%d.%d,%d.%d,%d", remark(i), 'a'+owner, 100*(owner*7%25), i%4, 100*(owner*11%25), i%3, owner%2)
	})
	d, err := loadFile(t, "a.csv", content, data.Options{})
	testenv.Must(t, err)
	if slices.Contains(othersOf(d), "konto") || d.Groups == nil || d.Groups[0] != d.Groups[3] || d.Groups[3] == d.Groups[4] {
		t.Error(d.Summary())
	}
}
