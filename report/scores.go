package report

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/curbench-go/curbench/internal/codec/table"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/internal/setup"
	"github.com/curbench-go/curbench/internal/store"
	"github.com/curbench-go/curbench/method"
	"github.com/curbench-go/curbench/metric"
	"github.com/curbench-go/curbench/model"
)

// A file of scores has a line for each run, with all that a report needs but the epochs.

// scoreColumn points to the field that a column holds. A cell is the field's text or its JSON, and
// is empty for an undefined score or another type's zero.
type scoreColumn struct {
	name  string
	field any
}

// scoreLine is a run, and what a line has of it that is no plain field.
type scoreLine struct {
	run
	mismatched, controlScore metric.Value
	withoutTest              bool
}

// requiredColumns is how many of the columns, from the first, every file has.
const requiredColumns = 5

func (l *scoreLine) columns() []scoreColumn {
	return []scoreColumn{
		{"data", &l.record.Data},
		{"net", &l.record.Net},
		{"method", &l.record.Method},
		{"seed", &l.record.Seed},
		{"score", &l.Score},

		{"valid", &l.Valid},
		{"last", &l.Last},
		{"mismatched", &l.mismatched},
		{"control_score", &l.controlScore},
		{"noise_auc", &l.NoiseAUC},
		{"metric", &l.Metric},
		{"privileged", &l.Privileged},
		{"as_base", &l.AsBase},
		{"starved", &l.Starved},
		{"without_test", &l.withoutTest},
		{"sequential", &l.sequential},

		{"forward_passes", &l.ForwardPasses},
		{"backward_passes", &l.BackwardPasses},
		{"train_seconds", &l.TrainSeconds},
		{"teacher_seconds", &l.TeacherSeconds},
		{"peak_memory_bytes", &l.PeakMemoryBytes},
		{"machine", &l.Machine},
		{"jobs", &l.Jobs},

		{"params", &l.record.Params},
		{"epochs", &l.record.Epochs},
		{"batch_size", &l.record.BatchSize},
		{"learning_rate", &l.record.LearningRate},
		{"schedule", &l.record.Schedule},
		{"precision", &l.record.Precision},
		{"pretrained", &l.record.Pretrained},
		{"freeze", &l.record.Freeze},
		{"outside", &l.record.Outside},
		{"data_options", &l.record.DataOptions},
		{"data_status", &l.DataStatus},
		{"net_revision", &l.record.NetRevision},
		{"method_revision", &l.record.MethodRevision},
		{"hashes", &l.record.Hashes},
		{"format", &l.record.Format},
	}
}

func lineOf(r *run) *scoreLine {
	l := &scoreLine{
		run:          *r,
		mismatched:   mismatched(r),
		controlScore: controlScore(r),
		withoutTest:  !r.Test.Defined(),
	}
	l.Result = new(*r.Result)
	l.record.Hashes = withoutSeed(r.record).Hashes

	// Scores keep every digit, since tests and ranks look for ties.
	l.NoiseAUC = metric.Value(rounded(float64(l.NoiseAUC)))
	l.TrainSeconds = rounded(l.TrainSeconds)
	l.TeacherSeconds = rounded(l.TeacherSeconds)
	return l
}

func rounded(x float64) float64 {
	x, _ = strconv.ParseFloat(fmt.Sprintf("%.4g", x), 64)
	return x
}

// finish returns the run, once its columns are set.
func (l *scoreLine) finish() *run {
	if spec, err := method.Lookup(l.record.Method); err == nil {
		l.record.Method = spec.Name
	}
	for _, spec := range model.Specs() {
		if strings.EqualFold(l.record.Net, spec.Name) {
			l.record.Net = spec.Name
		}
	}
	l.listed = true
	l.Data = l.record.Data
	l.Net = l.record.Net
	l.Method = l.record.Method
	l.Seed = l.record.Seed
	l.Epochs = l.record.Epochs
	l.Scores = map[string]metric.Value{"mismatched": l.mismatched}
	l.Test = l.Score
	if l.withoutTest {
		l.Test = undefined
	}
	if l.controlScore.Defined() {
		l.control = &run{Result: &store.Result{}, record: store.Record{Config: setup.Config{Schedule: setup.Cosine}}}
		l.control.Score = l.controlScore
	}
	return &l.run
}

// placeIn takes a name with spaces for the same with underscores.
func (c scoreColumn) placeIn(header []string) int {
	return slices.IndexFunc(header, func(name string) bool { return strings.ReplaceAll(name, " ", "_") == c.name })
}

func (c scoreColumn) cell() string {
	value := reflect.ValueOf(c.field).Elem()
	if value.Kind() == reflect.String {
		return table.Cell(value.String())
	}
	text, _ := json.Marshal(c.field) // it was read from JSON
	isNumber := value.CanInt() || value.CanFloat()
	if string(text) == "null" || value.IsZero() && !isNumber {
		return ""
	}
	return string(text)
}

func (c scoreColumn) set(cell string, separator rune) error {
	value := reflect.ValueOf(c.field).Elem()
	switch {
	case value.Kind() == reflect.String:
		value.SetString(table.FromCell(cell))
		return nil
	case cell == "" || strings.EqualFold(cell, "NaN"):
		cell = "null"
	case value.CanInt():
		cell = strings.TrimSuffix(cell, ".0") // as pandas writes a whole number
	case value.Kind() == reflect.Bool:
		cell = strings.ToLower(cell)
	case value.CanFloat() && separator == ';':
		cell = strings.Replace(cell, ",", ".", 1) // where commas mark decimals, semicolons separate
	}
	if json.Unmarshal([]byte(cell), c.field) != nil {
		return fmt.Errorf("the column %s cannot hold %.40q", c.name, cell)
	}
	return nil
}

// writeScores leaves out the columns that are empty in every line.
func (r *Report) writeScores(w io.Writer) error {
	var lines [][]scoreColumn
	for _, t := range r.tables {
		for _, row := range t.Rows {
			for _, run := range row.runs {
				lines = append(lines, lineOf(run).columns())
			}
		}
	}
	cells := make([][]string, 1+len(lines))
	for j, c := range lines[0] {
		isFilled := func(line []scoreColumn) bool { return line[j].cell() != "" }
		if j >= requiredColumns && !slices.ContainsFunc(lines, isFilled) {
			continue
		}
		cells[0] = append(cells[0], c.name)
		for i, line := range lines {
			cells[1+i] = append(cells[1+i], line[j].cell())
		}
	}
	return csv.NewWriter(w).WriteAll(cells)
}

func newScoreLine() *scoreLine { return &scoreLine{run: run{Result: &store.Result{}}} }

func readScores(path string) (runs []*run, err error) {
	columns := newScoreLine().columns()
	hasRequired := func(header []string) bool {
		isMissing := func(c scoreColumn) bool { return c.placeIn(header) < 0 }
		return !slices.ContainsFunc(columns[:requiredColumns], isMissing)
	}
	file, err := table.Open(path, table.Options{}, hasRequired)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if !hasRequired(file.Header) {
		return nil, usage.Errorf(`%s is not a file of scores, as "report --format scores" writes: `+
			"it needs the columns data, net, method, seed and score", path)
	}

	var places []int
	for place := range file.Header {
		places = append(places, place)
	}
	err = file.Each(places, func(cells []string, place int) error {
		l, err := parseScoreLine(file, cells)
		if err != nil {
			return err
		}
		l.Dir = file.Where(place)
		runs = append(runs, l.finish())
		return nil
	})
	return runs, err
}

func parseScoreLine(file *table.File, cells []string) (*scoreLine, error) {
	l := newScoreLine()
	for j, c := range l.columns() {
		cell := ""
		if at := c.placeIn(file.Header); at >= 0 {
			cell = cells[at]
		}
		if cell == "" && j < requiredColumns && c.name != "score" {
			return nil, fmt.Errorf("its %s is empty", c.name)
		}
		if err := c.set(cell, file.Separator); err != nil {
			return nil, err
		}
	}
	if math.Abs(float64(l.Score)) > 1 {
		return nil, fmt.Errorf("its score is %g, and must be a fraction, as 0.71 for 71%%", float64(l.Score))
	}
	return l, nil
}
