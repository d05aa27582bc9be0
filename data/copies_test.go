package data_test

import (
	"fmt"
	"image"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/image/bmp"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
)

// repeatedTexts makes a table in which text i comes times(i) times, in varying case and spacing.
// textOf says which text each row holds.
func repeatedTexts(texts, classes int, times func(i int) int) (table string, textOf []int) {
	table = "text,label\n"
	for i := range texts {
		for n := range times(i) {
			spelling := []string{"café no %d", "CAFÉ No %d", "cafe\u0301  no %d"}[n%3]
			table += fmt.Sprintf(spelling+",class%d\n", i, i%classes)
			textOf = append(textOf, i)
		}
	}
	return table, textOf
}

func loadFiles(t *testing.T, path string, files map[string]string) *data.Dataset {
	t.Helper()
	d, err := testenv.LoadPath(t, filepath.Join(testenv.Folder(t, files), path), data.Options{})
	testenv.Must(t, err)
	return d
}

// parted counts the rows that lie in another split than the first of their copies.
func parted(s *data.Split, contentOf []int) (count int) {
	sides := map[int]int{}
	for side, rows := range [][]int{s.Train, s.Valid, s.Test} {
		for _, row := range rows {
			if first, seen := sides[contentOf[row]]; !seen {
				sides[contentOf[row]] = side
			} else if first != side {
				count++
			}
		}
	}
	return count
}

func TestCopiesStayInOneSplit(t *testing.T) {
	for name, c := range map[string]struct {
		texts, classes int
		times          func(i int) int
		want           [3]int
	}{
		"a few":              {80, 2, func(i int) int { return 1 + i/60 }, [3]int{80, 10, 10}},
		"all twice":          {50, 2, func(int) int { return 2 }, [3]int{80, 10, 10}},
		"one is half of all": {51, 2, func(i int) int { return 1 + 49*(i/50) }, [3]int{80, 10, 10}},
		"small classes":      {50, 10, func(int) int { return 2 }, [3]int{80, 10, 10}},
		"large groups":       {5, 2, func(int) int { return 20 }, [3]int{60, 20, 20}},
	} {
		table, textOf := repeatedTexts(c.texts, c.classes, c.times)
		d := loadFiles(t, "a.csv", map[string]string{"a.csv": table})
		if len(d.Warnings) > 0 || !strings.Contains(d.Summary(), fmt.Sprint(100-c.texts, " repeats")) {
			t.Errorf("%s: %s", name, d.Summary())
		}
		tests := map[string]bool{}
		for seed := range int64(20) {
			s := split(t, d, data.Setting{}, seed)
			sizes := [3]int{len(s.Train), len(s.Valid), len(s.Test)}
			if sizes != c.want || parted(s, textOf) > 0 {
				t.Fatalf("%s: the sizes are %v, and %d copies are parted", name, sizes, parted(s, textOf))
			}
			if !slices.Equal(slices.Sorted(slices.Values(slices.Concat(s.Train, s.Valid, s.Test))), d.Train) {
				t.Fatalf("%s: the splits do not hold each example once", name)
			}
			trained := slices.Compact(slices.Sorted(slices.Values(s.TrainLabels)))
			if len(trained) != c.classes {
				t.Fatalf("%s: only the classes %v are trained on", name, trained)
			}
			if !slices.Equal(s.Test, split(t, d, data.Setting{Noise: 0.5}, seed).Test) {
				t.Fatalf("%s: one seed has two test sets", name)
			}
			tests[fmt.Sprint(s.Test)] = true
		}
		if len(tests) < 3 {
			t.Errorf("%s: 20 seeds have %d test sets", name, len(tests))
		}
	}
}

func TestCopiesLeaveTheSplitStratified(t *testing.T) {
	table, _ := repeatedTexts(320, 4, func(i int) int { return 1 + i/240 })
	d := loadFiles(t, "a.csv", map[string]string{"a.csv": table})
	s := split(t, d, data.Setting{}, 1)
	for _, rows := range [][]int{s.Valid, s.Test} {
		var counts [4]int
		for _, label := range d.LabelsOf(rows) {
			counts[label]++
		}
		if counts != [4]int{10, 10, 10, 10} {
			t.Errorf("a held-out set has classes of %v", counts)
		}
	}
}

func TestTooFewDistinctExamples(t *testing.T) {
	table, _ := repeatedTexts(2, 2, func(int) int { return 20 })
	d := loadFiles(t, "a.csv", map[string]string{"a.csv": table})
	if len(d.Warnings) != 1 || !strings.Contains(d.Warnings[0], "40 examples are copies of just 2") {
		t.Errorf("the warnings are %q", d.Warnings)
	}
	if s := split(t, d, data.Setting{}, 1); len(s.Train) != 32 {
		t.Errorf("it trains on %d examples", len(s.Train))
	}
}

func TestCopiesAcrossGivenSplitsAreNotTrainedOn(t *testing.T) {
	train, textOf := repeatedTexts(50, 2, func(int) int { return 2 })
	const test = "text,label\nnew,class0\nCafé no 7,class1\ncafé no 8,class1\nother,class1\n"
	files := map[string]string{"train.csv": train, "test.csv": test}
	d := loadFiles(t, ".", files)
	const want = `left out 4 training examples that would lift the score: each has a copy or one of its group ` +
		`among those that are held out (first: "14" with "test:1")`
	if !slices.Equal(d.Warnings, []string{want}) {
		t.Errorf("the warnings are %q", d.Warnings)
	}
	s := split(t, d, data.Setting{}, 1)
	if !slices.Equal(s.Test, d.Test) || parted(&data.Split{Train: s.Train, Valid: s.Valid}, textOf) > 0 {
		t.Errorf("the validation set is %v, and the test set %v", s.Valid, s.Test)
	}
	if met := slices.Concat(s.Train, s.Valid); len(met) != 96 || slices.Contains(met, 14) || slices.Contains(met, 17) {
		t.Errorf("the net meets %v", met)
	}

	files["dev.csv"] = "text,label\ncafé no 0,class0\nnew,class1\nfresh,class1\n"
	summary := loadFiles(t, ".", files).Summary()
	for _, want := range []string{"94 training, 2 validation and 4 test", "left out 1 validation", "left out 6 training"} {
		if !strings.Contains(summary, want) {
			t.Errorf("the summary lacks %q: %s", want, summary)
		}
	}
}

func TestPairsAreCopiesIfBothTextsAre(t *testing.T) {
	const table = "premise,hypothesis,label\na b,c,x\na,b c,y\na b,d,x\nc,a b,y\nA b,c,x\n"
	summary := loadFiles(t, "a.csv", map[string]string{"a.csv": table}).Summary()
	if !strings.Contains(summary, `1 repeat of earlier examples (first: "4" is "0")`) {
		t.Error(summary)
	}
}

func TestCopiesOfImages(t *testing.T) {
	cut, given := map[string]string{}, map[string]string{}
	for i := range 30 {
		picture := &image.Gray{Pix: []byte{byte(i)}, Stride: 1, Rect: image.Rect(0, 0, 1, 1)}
		var other strings.Builder
		testenv.Must(t, bmp.Encode(&other, picture))
		name := fmt.Sprintf("%d/%02d", i%2, i)
		cut[name+".png"], cut[name+" copy.bmp"] = testenv.PNG(picture), other.String()
		given["train/"+name+".png"] = testenv.PNG(picture)
		if i < 3 {
			given["test/"+name+".bmp"] = other.String()
		}
	}
	d, pictureOf := loadFiles(t, ".", cut), make([]int, 60)
	for row := range pictureOf {
		pictureOf[row] = row / 2
	}
	if n := parted(split(t, d, data.Setting{}, 1), pictureOf); n > 0 {
		t.Errorf("%d copies are parted", n)
	}
	if summary := loadFiles(t, ".", given).Summary(); !strings.Contains(summary, "left out 3 training") {
		t.Error(summary)
	}
}

func TestAGivenValidationSplitAloneIsTheTestSet(t *testing.T) {
	train, _ := repeatedTexts(50, 2, func(int) int { return 1 })
	d := loadFiles(t, ".", map[string]string{"train.csv": train, "dev.csv": "text,label\nnew,class0\nother,class1\n"})
	if s := split(t, d, data.Setting{}, 1); !slices.Equal(s.Test, []int{50, 51}) || len(s.Valid) != 5 {
		t.Errorf("it validates on %v, and tests on %v", s.Valid, s.Test)
	}
}

func TestCopiesOfOwnGraphsStayTogether(t *testing.T) {
	files := map[string]string{}
	var originals []int
	for graph := range 60 {
		originals = append(originals, graph%20)
		files["G_A.txt"] += fmt.Sprintf("%d, %d\n%[2]d, %[1]d\n", 10*graph+1, 10*graph+2)
		files["G_graph_indicator.txt"] += strings.Repeat(fmt.Sprintln(graph+1), 10)
		files["G_node_labels.txt"] += strings.Repeat(fmt.Sprintln(graph%20), 10)
		files["G_graph_labels.txt"] += fmt.Sprintln(graph % 2)
	}
	if n := parted(split(t, loadFiles(t, ".", files), data.Setting{}, 1), originals); n > 0 {
		t.Errorf("%d copies are parted", n)
	}
}
