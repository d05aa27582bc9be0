package report

import (
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/codec/table"
	"github.com/curbench-go/curbench/internal/compare"
	"github.com/curbench-go/curbench/internal/declare/option"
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

// scoreLine is what a line has of a run.
type scoreLine struct {
	record                   store.Record
	result                   store.Result
	mismatched, controlScore metric.Value
	withoutTest, sequential  bool
	// These are nil without predictions.
	heldOut, controlHeldOut *compare.HeldOut
}

// requiredColumns is how many of the columns, from the first, every file has.
const requiredColumns = 5

func (l *scoreLine) columns() []scoreColumn {
	columns := []scoreColumn{
		{"data", &l.record.Data},
		{"net", &l.record.Net},
		{"method", &l.record.Method},
		{"seed", &l.record.Seed},
		{"score", &l.result.Score},

		{"valid", &l.result.Valid},
		{"last", &l.result.Last},
		{"mismatched", &l.mismatched},
		{"control_score", &l.controlScore},
		{"noise_auc", &l.result.NoiseAUC},
		{"metric", &l.result.Metric},
		{"privileged", &l.result.Privileged},
		{"as_base", &l.result.AsBase},
		{"starved", &l.result.Starved},
		{"without_test", &l.withoutTest},
		{"true_test", &l.result.TrueTest},
		{"sequential", &l.sequential},

		{"forward_passes", &l.result.ForwardPasses},
		{"backward_passes", &l.result.BackwardPasses},
		{"train_seconds", &l.result.TrainSeconds},
		{"teacher_seconds", &l.result.TeacherSeconds},
		{"peak_memory_bytes", &l.result.PeakMemoryBytes},
		{"machine", &l.result.Machine},
		{"jobs", &l.result.Jobs},

		{"params", &l.record.Params},
	}
	// Published files have these in another order than Config, and must be written again as they are.
	last := []string{"schedule", "precision", "pretrained", "freeze"}
	settings := recipe(&l.record.Config)
	slices.SortStableFunc(settings, func(a, b option.Field) int {
		return slices.Index(last, a.Key) - slices.Index(last, b.Key)
	})
	for _, f := range settings {
		columns = append(columns, scoreColumn{f.Key, f.Target()})
	}
	return append(columns, []scoreColumn{
		{"outside", &l.record.Outside},
		{"data_options", &l.record.DataOptions},
		{"data_status", &l.result.DataStatus},
		{"net_revision", &l.record.NetRevision},
		{"method_revision", &l.record.MethodRevision},
		{"hashes", &l.record.Hashes},
		{"format", &l.record.Format},
		{"held_out", &l.heldOut},
		{"control_held_out", &l.controlHeldOut},
	}...)
}

func lineOf(r *run) scoreLine {
	l := scoreLine{
		record:       r.record,
		result:       *r.Result,
		mismatched:   mismatched(r),
		controlScore: controlScore(r),
		withoutTest:  !r.Test.Defined(),
		sequential:   r.sequential,
	}
	l.record.Hashes = withoutSeed(r.record).Hashes
	if r.drawn != "" {
		l.record.Hashes["data"] = r.drawn
	}
	if r.heldOut.Known() {
		l.heldOut = r.heldOut
	}
	if r.hasControl() && r.control.heldOut.Known() {
		l.controlHeldOut = r.control.heldOut
	}

	// Scores keep every digit, since tests and ranks look for ties.
	l.result.NoiseAUC = metric.Value(rounded(float64(r.NoiseAUC)))
	l.result.TrainSeconds = rounded(r.TrainSeconds)
	l.result.TeacherSeconds = rounded(r.TeacherSeconds)
	return l
}

func rounded(x float64) float64 {
	x, _ = strconv.ParseFloat(fmt.Sprintf("%.4g", x), 64)
	return x
}

func (l scoreLine) run() *run {
	if spec, err := method.Lookup(l.record.Method); err == nil {
		l.record.Method = spec.Name
	}
	for _, spec := range model.Specs() {
		if strings.EqualFold(l.record.Net, spec.Name) {
			l.record.Net = spec.Name
		}
	}
	r := &run{Result: new(l.result), record: l.record, listed: true, sequential: l.sequential}
	r.Data = l.record.Data
	r.Net = l.record.Net
	r.Method = l.record.Method
	r.Seed = l.record.Seed
	r.Epochs = l.record.Epochs
	r.Scores = map[string]metric.Value{"mismatched": l.mismatched}
	r.heldOut = l.heldOut
	if r.heldOut == nil && r.DataStatus == data.Own {
		r.heldOut = &compare.HeldOut{}
	}
	r.Test = r.Score
	if l.withoutTest {
		r.Test = compare.Undefined
	}
	if l.controlScore.Defined() {
		r.control = &run{Result: &store.Result{}, heldOut: l.controlHeldOut}
		r.control.record.Schedule = setup.Cosine
		r.control.Score = l.controlScore
	}
	return r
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

// writeScores leaves out the columns that are empty in every line, and the settings that no run has. So a
// new setting changes no file of runs without it.
func (r *Report) writeScores(w io.Writer) error {
	var line scoreLine
	columns, settings := line.columns(), recipe(&line.record.Config)
	unset := map[string]bool{}
	for _, f := range settings {
		unset[f.Key] = true
	}
	cells := make([][]string, len(columns))
	for _, row := range rowsOf(r.tables) {
		for _, run := range row.runs {
			line = lineOf(run)
			for j, c := range columns {
				cells[j] = append(cells[j], c.cell())
			}
			for _, f := range filter(settings, option.Field.IsSet) {
				delete(unset, f.Key)
			}
		}
	}
	var file section
	for j, c := range columns {
		if j < requiredColumns || !unset[c.name] && slices.Max(cells[j]) != "" {
			file.Columns = append(file.Columns, column{Cells: slices.Insert(cells[j], 0, c.name)})
		}
	}
	return csv.NewWriter(w).WriteAll(file.Lines())
}

func readScores(path string) (runs []*run, err error) {
	var line scoreLine
	columns := line.columns()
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
	var present []scoreColumn
	for _, c := range columns {
		if at := c.placeIn(file.Header); at >= 0 {
			places, present = append(places, at), append(present, c)
		} else {
			_ = c.set("", file.Separator) // a score becomes undefined
		}
	}
	blank := line
	err = file.Each(places, func(cells []string, place int) error {
		line = blank
		for j, c := range present {
			if cells[j] == "" && j < requiredColumns && c.name != "score" {
				return fmt.Errorf("its %s is empty", c.name)
			}
			if err := c.set(cells[j], file.Separator); err != nil {
				return err
			}
		}
		if score := float64(line.result.Score); math.Abs(score) > 1 {
			return fmt.Errorf("its score is %g, and must be a fraction, as 0.71 for 71%%", score)
		}
		for _, h := range []*compare.HeldOut{line.heldOut, line.controlHeldOut} {
			if h != nil && !h.Sound() {
				return errors.New("its held_out or control_held_out is not as a report wrote it")
			}
		}
		line.result.Dir = file.Where(place)
		runs = append(runs, line.run())
		return nil
	})
	return runs, err
}
