package cli_test

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/curbench-go/curbench/internal/testkit/testenv"
)

// answer returns a command's standard output.
func answer(t *testing.T, arguments string) string {
	t.Helper()
	var messages strings.Builder
	asked := exec.Command("curbench", strings.Fields(arguments)...)
	asked.Stderr = &messages
	output, err := asked.Output()
	if err != nil {
		t.Fatalf("%s: %v: %s", arguments, err, &messages)
	}
	return string(output)
}

// parse reads a JSON object, or CSV as a list of objects.
func parse(t *testing.T, output string) (object any) {
	if strings.HasPrefix(output, "{") {
		testenv.Must(t, json.Unmarshal([]byte(output), &object))
		return object
	}
	lines, err := csv.NewReader(strings.NewReader(output)).ReadAll()
	testenv.Must(t, err)
	var rows []any
	for _, line := range lines[1:] {
		row := map[string]any{}
		for i, cell := range line {
			row[lines[0][i]] = cell
			if number, err := strconv.ParseFloat(cell, 64); err == nil {
				row[lines[0][i]] = number
			}
		}
		rows = append(rows, row)
	}
	return rows
}

// freeFields describe in words, or hold the time of this call.
var freeFields = []string{"summary", "limits", "warnings", "variant", "seconds"}

// amend takes from a release's answer the claims that today's must not repeat.
func amend(got, want map[string]any) {
	if low, ok := want["gain_low"].(float64); ok && low == want["gain_high"] { // an interval of no width
		want["gain_low"], want["gain_high"] = "", ""
	}
	// A race on own data needs more seeds to tell of new examples. It must go on from those that it had.
	seeds, _ := got["seeds"].([]any)
	if had, ok := want["seeds"].([]any); ok && len(seeds) > len(had) && got["run_score"] != nil {
		got["seeds"] = seeds[:len(had)]
		// The new runs also bear on which winner is the cheaper.
		for name := range strings.FieldsSeq("score base_score gain interval method params run command") {
			delete(want, name)
		}
	}
}

// requireAnswer allows for rounding, and for fields that came later.
func requireAnswer(t *testing.T, where string, got, want any) {
	t.Helper()
	switch want := want.(type) {
	case map[string]any:
		fields, _ := got.(map[string]any)
		amend(fields, want)
		for name := range want {
			if !slices.Contains(freeFields, name) {
				requireAnswer(t, where+": "+name, fields[name], want[name])
			}
		}
	case []any:
		items, _ := got.([]any)
		if len(items) != len(want) {
			t.Errorf("%s has %d items, and had %d", where, len(items), len(want))
			return
		}
		for i := range want {
			requireAnswer(t, fmt.Sprintf("%s: %d", where, i), items[i], want[i])
		}
	case float64:
		if number, ok := got.(float64); !ok || !(math.Abs(number-want) <= 1e-5) {
			t.Errorf("%s is %v, and was %v", where, got, want)
		}
	default:
		if got != want {
			t.Errorf("%s is %v, and was %v", where, got, want)
		}
	}
}
