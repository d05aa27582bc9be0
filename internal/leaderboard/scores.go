package main

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/curbench-go/curbench/metric"
	"github.com/curbench-go/curbench/report"
)

// scores is the report on the file of scores, so verdicts are those that `curbench report` gives.
type scores struct {
	Runs   int
	Tables []*table
}

// table is the methods on one dataset, with one net and setting.
type table struct {
	Data, Dataset, Setting, Net string
	Rows                        []*row
}

type row struct {
	Label, Method   string
	Params          map[string]any
	Privileged      bool
	Seeds           int
	Mean, Std, Gain metric.Value
	Verdict         string
	Passes          metric.Value
	Low             metric.Value `json:"gain_low"`
	High            metric.Value `json:"gain_high"`
	ValidGain       metric.Value `json:"valid_gain"`
	Seconds         metric.Value `json:"train_seconds"`
	TeacherSeconds  metric.Value `json:"teacher_seconds"`
	Memory          metric.Value `json:"peak_memory_bytes"`
	NoiseAUC        metric.Value `json:"noise_auc"`
	PaperMean       metric.Value `json:"paper_mean"`
	PaperP          metric.Value `json:"paper_p"`

	runs map[string]run // by seed
	base *row
}

// run has NaN for a score that is missing.
type run struct{ score, control float64 }

func (r *row) at(seed string) run {
	if found, ok := r.runs[seed]; ok {
		return found
	}
	return run{score: math.NaN(), control: math.NaN()}
}

func read(path string) (scores, error) {
	var s scores
	whole, err := report.Read(path)
	if err != nil {
		return s, err
	}
	var text bytes.Buffer
	if err := whole.Write(&text, "json"); err != nil {
		return s, err
	}
	if err := json.Unmarshal(text.Bytes(), &s); err != nil {
		return s, err
	}
	runs, err := runsOf(whole)
	if err != nil {
		return s, err
	}
	for _, t := range s.Tables {
		base := t.row("base")
		isOnly := s.find(task{dataset: t.Dataset, net: t.Net}, t.Setting) == t
		if !isOnly || base == nil {
			return s, fmt.Errorf("%s with %s must have base, and one recipe and one copy of the data", t.Data, t.Net)
		}
		for _, r := range t.Rows {
			r.base = base
			r.runs = runs[rowKey(t.Data, t.Net, r.Method, r.Params)]
		}
	}
	return s, nil
}

func rowKey(data, net, method string, params map[string]any) string {
	return fmt.Sprintln(data, net, method, params)
}

// runsOf returns the single runs, which the report's JSON lacks, by their row's key and their seed.
func runsOf(whole *report.Report) (map[string]map[string]run, error) {
	var text bytes.Buffer
	if err := whole.Write(&text, "scores"); err != nil {
		return nil, err
	}
	lines, err := csv.NewReader(&text).ReadAll()
	if err != nil {
		return nil, err
	}
	runs := map[string]map[string]run{}
	for _, line := range lines[1:] {
		cells := map[string]string{}
		for i, name := range lines[0] {
			cells[name] = line[i]
		}
		var params map[string]any
		_ = json.Unmarshal([]byte(cells["params"]), &params) // an empty cell has none
		key := rowKey(cells["data"], cells["net"], cells["method"], params)
		if runs[key] == nil {
			runs[key] = map[string]run{}
		}
		runs[key][cells["seed"]] = run{score: number(cells["score"]), control: number(cells["control_score"])}
	}
	return runs, nil
}

func number(cell string) float64 {
	x, err := strconv.ParseFloat(cell, 64)
	if err != nil {
		return math.NaN()
	}
	return x
}

// find returns nil for what has not run.
func (s scores) find(on task, setting string) *table {
	for _, t := range s.Tables {
		if t.Dataset == on.dataset && t.Net == on.net && t.Setting == setting {
			return t
		}
	}
	return nil
}

// row returns nil for what has not run, also in a table that is nil.
func (t *table) row(label string) *row {
	if t == nil {
		return nil
	}
	if i := slices.IndexFunc(t.Rows, func(r *row) bool { return r.Label == label }); i >= 0 {
		return t.Rows[i]
	}
	return nil
}
