package cli_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/curbench-go/curbench/internal/testkit/testenv"
	"github.com/curbench-go/curbench/metric"
	"github.com/curbench-go/curbench/report"
)

// madeUp returns a table of two classes whose centres lie some way apart in each of ten columns, with a
// share of wrong labels.
func madeUp(random *rand.Rand, rows int, apart, wrong float64) string {
	var table strings.Builder
	table.WriteString("a,b,c,d,e,f,g,h,i,j,label\n")
	for range rows {
		class := random.IntN(2)
		for range 10 {
			fmt.Fprintf(&table, "%.3f,", apart*float64(class)+random.NormFloat64())
		}
		if random.Float64() < wrong {
			class = 1 - class
		}
		fmt.Fprintf(&table, "c%d\n", class)
	}
	return table.String()
}

// enterNoise moves into a folder with a table whose labels have nothing to do with its columns, so that
// every gain on new examples is 0. It returns the table's flag.
func enterNoise(t *testing.T, number int, fixedTest bool) string {
	random := rand.New(rand.NewPCG(uint64(number), 25))
	files := map[string]string{"noise/train.csv": madeUp(random, 300, 0, 0)}
	if !fixedTest {
		t.Chdir(testenv.Folder(t, files))
		return " --data noise/train.csv"
	}
	files["noise/test.csv"] = madeUp(random, 200, 0, 0)
	t.Chdir(testenv.Folder(t, files))
	return " --data noise"
}

func seedsUpTo(last int) string {
	flag := " --seeds 1"
	for seed := 2; seed <= last; seed++ {
		flag += fmt.Sprint(",", seed)
	}
	return flag
}

func testedRows(t *testing.T, options report.Options) []*report.Row {
	whole, err := report.ReadWith(options, "runs")
	testenv.Must(t, err)
	return whole.Tables()[0].Rows[1:]
}

// misses counts intervals, and those that exclude 0.
type misses struct{ of, missed int }

func (m *misses) add(low, high metric.Value) {
	m.of++
	if low > 0 || high < 0 {
		m.missed++
	}
}

func (m misses) String() string { return fmt.Sprintf("%d of %d", m.missed, m.of) }

const smallNet = " --net linear --epochs 5 --lr 0.03"

// sweepNoise returns the misses of the intervals that are printed, and of those over the seeds alone.
func sweepNoise(t *testing.T, tables int, fixedTest bool, flags string) (printed, seedsAlone misses) {
	for number := range tables {
		t.Run(fmt.Sprint(number), func(t *testing.T) {
			command(t, "sweep --method spl,crossfit"+smallNet+flags+enterNoise(t, number, fixedTest))
			for _, row := range testedRows(t, report.Options{}) {
				if !(row.Low < row.High) {
					t.Errorf("%s has the interval %v to %v", row.Label, row.Low, row.High)
				}
				printed.add(row.Low, row.High)
			}
			for _, row := range testedRows(t, report.Options{Benchmark: true}) {
				seedsAlone.add(row.Low, row.High)
			}
		})
	}
	t.Logf("rate: 0 is outside %v intervals, and %v over the seeds alone", printed, seedsAlone)
	return printed, seedsAlone
}

func recommendNoise(t *testing.T, tables int, fixedTest bool) (printed misses) {
	for number := range tables {
		t.Run(fmt.Sprint(number), func(t *testing.T) {
			var got struct{ Interval [2]metric.Value }
			flags := " --net linear --epochs 5 --method spl,gce,superloss" + enterNoise(t, number, fixedTest)
			testenv.Must(t, json.Unmarshal([]byte(answer(t, "recommend --json"+flags)), &got))
			printed.add(got.Interval[0], got.Interval[1])
		})
	}
	t.Logf("rate: 0 is outside %v intervals", printed)
	return printed
}

func TestPureNoiseShowsNoGain(t *testing.T) {
	printed, seedsAlone := sweepNoise(t, 6, true, seedsUpTo(30))
	if printed.missed > 1 || seedsAlone.missed < 3 {
		t.Error("that is too many, or these tables no longer tell the two apart")
	}
	if recommendNoise(t, 2, false).missed > 0 {
		t.Error("recommend found a gain")
	}
}

func TestPureNoiseRates(t *testing.T) {
	testenv.Full(t)
	for split, fixedTest := range map[string]bool{"fixed": true, "cut": false} {
		check := func(name string, measure func(*testing.T) misses) {
			t.Run(split+"-"+name, func(t *testing.T) {
				// A true rate of 5% passes this about 99 times in 100.
				if m := measure(t); m.missed > 2+m.of/10 {
					t.Error("that is too many")
				}
			})
		}
		for name, flags := range map[string]string{
			"40":    seedsUpTo(40),
			"5":     seedsUpTo(5),
			"until": seedsUpTo(5) + " --until-decided",
		} {
			check(name, func(t *testing.T) misses {
				printed, _ := sweepNoise(t, 30, fixedTest, flags)
				return printed
			})
		}
		check("recommend", func(t *testing.T) misses { return recommendNoise(t, 30, fixedTest) })
	}
}
