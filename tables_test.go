package curbench_test

import (
	"encoding/csv"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
	"github.com/curbench-go/curbench/metric"
)

// mailConfig trains on 90 distinct texts with the given labels in turn. The first word tells the label, but
// for every seventh text.
func mailConfig(t *testing.T, labels ...string) curbench.Config {
	words := []string{"win", "meet", "lunch"}
	content := "text,label\n"
	for row := range 90 {
		class := row % len(labels)
		word := words[class]
		if row%7 == 0 {
			word = words[(class+1)%len(words)]
		}
		content += fmt.Sprintf("%s %d %d,%s\n", word, row/10, row%10, labels[class])
	}
	dir := testenv.Folder(t, map[string]string{
		"mail.csv":        content,
		"words/vocab.txt": strings.ReplaceAll("[PAD] [UNK] [CLS] [SEP] win meet lunch 0 1 2 3 4 5 6 7 8 9", " ", "\n"),
	})
	return curbench.Config{
		Data:       filepath.Join(dir, "mail.csv"),
		Net:        "lstm",
		Pretrained: filepath.Join(dir, "words"),
		Epochs:     2,
		BatchSize:  8,
	}
}

func TestScoresAreAboutThePositiveClass(t *testing.T) {
	config := mailConfig(t, "spam", "valid", "valid")
	config.Epochs = 8
	config.BatchSize = 4
	options := curbench.Options{Out: t.TempDir(), Threads: 1}
	for _, c := range []struct {
		metric      metric.Metric
		given, want string
	}{
		{metric.F1, "", "valid"},
		{metric.F1, "SPAM", "spam"},
		{metric.ROCAUC, "spam", "spam"},
	} {
		config.DataOptions = data.Options{Metric: c.metric, Positive: c.given}
		result, err := curbench.Run(t.Context(), config, options)
		testenv.Must(t, err)
		again, err := curbench.Evaluate(t.Context(), result.Dir, options)
		testenv.Must(t, err)
		if result.Positive != c.want || again.Positive != c.want || again.Test != result.Test ||
			!strings.Contains(testenv.Read(t, result.Dir, "result.json"), `"positive": "`+c.want) {
			t.Errorf("%v gives %+v, and then %+v", config.DataOptions, result.Evaluation, again)
		}

		// The score again, from the predictions and the labels that mailConfig wrote.
		p, err := curbench.PredictFiles(t.Context(), result.Dir, config.Data, data.Options{}, options)
		testenv.Must(t, err)
		var shares [2][]float64 // that the positive class gets, in the others' rows and in its own
		for _, line := range examples(t, result.Dir, curbench.All) {
			if !slices.Contains(line, "test") {
				continue
			}
			row := slices.Index(p.IDs, line[0])
			own := 0
			if (row%3 == 0) == (c.want == "spam") {
				own = 1
			}
			shares[own] = append(shares[own], p.Probabilities[row][slices.Index(p.Classes, c.want)])
		}
		want := scoreByHand(c.metric, shares[1], shares[0])
		if math.Abs(float64(result.Test)-want) > 1e-9 || !(want > 0) {
			t.Errorf("%v scores %v, not %v", config.DataOptions, result.Test, want)
		}
	}

	for message, how := range map[string]data.Options{
		"give --metric too":   {Positive: "spam"},
		`did you mean "spam"`: {Metric: metric.F1, Positive: "spma"},
	} {
		config.DataOptions = how
		_, err := curbench.Run(t.Context(), config, options)
		testenv.WantError(t, err, message)
	}
}

func scoreByHand(m metric.Metric, positives, negatives []float64) float64 {
	above := func(shares []float64, level float64) (count float64) {
		for _, share := range shares {
			if share > level {
				count++
			}
		}
		return count
	}
	if m == metric.F1 {
		found := above(positives, 0.5)
		return 2 * found / (float64(len(positives)) + found + above(negatives, 0.5))
	}
	ordered := 0.0
	for _, share := range negatives {
		ordered += above(positives, share)
	}
	return ordered / float64(len(positives)*len(negatives))
}

func TestPredictTable(t *testing.T) {
	options := curbench.Options{Out: t.TempDir()}
	result, err := curbench.Run(t.Context(), mailConfig(t, "spam", "valid"), options)
	testenv.Must(t, err)
	path := filepath.Join(testenv.Folder(t, map[string]string{"new.csv": "text,label\nwin 1,a\n,\nmeet 2,b\n"}), "new.csv")
	table, err := curbench.PredictTable(t.Context(), result.Dir, path, data.Options{}, options)
	testenv.Must(t, err)
	var got, alone strings.Builder
	testenv.Must(t, table.Write(&got))

	p, err := curbench.PredictFiles(t.Context(), result.Dir, path, data.Options{}, options)
	testenv.Must(t, err)
	testenv.Must(t, p.WriteCSV(&alone))
	lines, err := csv.NewReader(strings.NewReader(alone.String())).ReadAll()
	testenv.Must(t, err)
	want := fmt.Sprintf("text,label,predicted_label,p_spam,p_valid\nwin 1,a,%s\n,,,,\nmeet 2,b,%s\n",
		strings.Join(lines[1][1:], ","), strings.Join(lines[2][1:], ","))
	if got.String() != want || !slices.Equal(table.Rows, []int{0, 2}) {
		t.Errorf("the rows %v give\n%s\nand not\n%s", table.Rows, &got, want)
	}

	_, err = curbench.PredictFiles(t.Context(), result.Dir, path, data.Options{ExactLabels: true}, options)
	if !errors.Is(err, curbench.ErrConfig) {
		t.Errorf("an option of training gives %v", err)
	}
}
