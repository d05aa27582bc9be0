package tabular_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
)

func TestAUsualNameDoesNotBeatAColumnThatFitsAsWell(t *testing.T) {
	for content, want := range map[string][]string{
		"x,y,z,doing\n" + rows("xxxw"):             {`"y"`, `"doing"`},
		"doing,x,y\n" + rows("wxx"):                {`"y"`, `"doing"`},
		"piece,x,y,z\n" + rows("wddn"):             {`"y"`, `"piece"`},
		"age,class,fare,happy\n" + rows("nwxd"):    {`"class"`, `"happy"`},
		"class,age,survived,fare\n" + rows("wndx"): {`"class"`, `"survived"`},
	} {
		_, err := loadAs(t, data.Tabular, write(t, "a.csv", content), data.Options{})
		testenv.WantError(t, err, append(want, "--label-column")...)
	}
	for content, label := range map[string]string{
		"town,x,y\n" + rows("wxd"):            "y",
		"species,mass,sex\n" + rows("wxd"):    "species",
		"mass,label,town\n" + rows("xdw"):     "label",
		"town,outcome,weight\n" + rows("wdx"): "outcome",
	} {
		if d := load(t, "a.csv", content, data.Options{}); !strings.Contains(d.Summary(), `labels from "`+label) {
			t.Error(d.Summary())
		}
	}
}

func TestAQuantityIsNoLabel(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	bell := func(mean, spread float64) int { return int(math.Round(mean + spread*random.NormFloat64())) }
	for name, c := range map[string]struct {
		column  string
		label   func() any
		refused bool
	}{
		"prices":        {"label", func() any { return bell(500, 90) }, true},
		"with a sign":   {"target", func() any { return fmt.Sprintf(`"$%d,000"`, bell(500, 90)) }, true},
		"fractions":     {"label", func() any { return float64(random.IntN(50)) / 10 }, true},
		"ages":          {"target", func() any { return 18 + random.IntN(60) }, true},
		"rings":         {"target", func() any { return max(1, bell(15, 4.5)) }, true},
		"counts":        {"target", func() any { return int(math.Exp(2 + random.NormFloat64())) }, true},
		"numbered":      {"target", func() any { return random.IntN(77) }, false},
		"a long tail":   {"target", func() any { return int(40 * math.Pow(random.Float64(), 3)) }, false},
		"codes":         {"target", func() any { return 100 + 37*random.IntN(30) }, false},
		"codes in turn": {"class", func() any { return 101 + random.IntN(30) }, false},
		"padded":        {"target", func() any { return fmt.Sprintf("%05d", bell(500, 20)) }, false},
		"half stars":    {"target", func() any { return float64(random.IntN(10)) / 2 }, false},
	} {
		t.Run(name, func(t *testing.T) {
			content := table("size,"+c.column, 900, func(i int) string { return fmt.Sprint(math.Sin(float64(i)), ",", c.label()) })
			_, err := loadAs(t, data.Tabular, write(t, "a.csv", content), data.Options{})
			if c.refused {
				testenv.WantError(t, err, "holds a quantity", "--exact-labels")
				_, err = loadAs(t, data.Tabular, write(t, "a.csv", content), data.Options{ExactLabels: true})
			}
			testenv.Must(t, err)
		})
	}
}

func TestSplitsSpellTheirLabelsAlikeOrAreRefused(t *testing.T) {
	folder := func(no, yes string) string {
		return testenv.Folder(t, map[string]string{
			"train.csv": "size,label\n" + strings.Repeat("1,False\n2,True\n", 5),
			"test.csv":  "size,label\n1.5," + yes + "\n2.5," + no + "\n",
		})
	}
	for _, spelled := range [][2]string{{"False.", "True."}, {"0", "1"}, {"0.0", "1.0"}} {
		dir := folder(spelled[0], spelled[1])
		d, err := loadAs(t, data.Tabular, dir, data.Options{})
		testenv.Must(t, err)
		if !slices.Equal(d.LabelsOf(d.Test), []int{1, 0}) || !strings.Contains(d.Summary(), "are one class") {
			t.Error(d.Summary())
		}
		_, err = loadAs(t, data.Tabular, dir, data.Options{ExactLabels: true})
		testenv.WantError(t, err, "shares no class", spelled[0], `"False"`)
	}
	_, err := loadAs(t, data.Tabular, folder("nein", "ja"), data.Options{})
	testenv.WantError(t, err, "test split shares no class", `"ja" "nein"`, `"False" "True"`)
}

func TestOnlyANullIsNoLabelWhereTheFormatHasOne(t *testing.T) {
	objects := `{"size":1,"label":"N/A"}` + "\n" + `{"size":2,"label":"yes"}` + "\n" + `{"size":3,"label":null}` + "\n"
	for _, d := range []*data.Dataset{
		load(t, "a.jsonl", strings.Repeat(objects, 2), data.Options{}),
		load(t, "a.csv", "size,label\n"+strings.Repeat("1,N/A\n2,yes\n3,\n", 2), data.Options{ExactLabels: true}),
	} {
		if !slices.Equal(d.Classes, []string{"N/A", "yes"}) || len(d.Labels) != 4 {
			t.Error(d.Summary())
		}
	}
}
