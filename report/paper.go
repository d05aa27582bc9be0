package report

import (
	_ "embed"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/compare"
	"github.com/curbench-go/curbench/internal/declare/protocol"
	"github.com/curbench-go/curbench/internal/setup"
	"github.com/curbench-go/curbench/metric"
)

// paperCSV holds the figures of Tables 3, 9, 10 and 11 of Zhou et al., "CurBench: Curriculum Learning
// Benchmark", ICML 2024, in percent.
//
//go:embed paper.csv
var paperCSV string

// paper maps a dataset, setting, net and method to the paper's mean and standard deviation.
var paper = sync.OnceValue(func() map[[4]string][2]float64 {
	results := map[[4]string][2]float64{}
	for line := range strings.Lines(paperCSV) {
		fields := strings.Split(strings.Replace(line, "mnli-m,", "mnli,", 1), ",")
		if mean, err := strconv.ParseFloat(fields[4], 64); err == nil {
			sd, _ := strconv.ParseFloat(fields[5], 64)
			results[[4]string(fields)] = [2]float64{mean / 100, sd / 100}
		}
	}
	return results
})

// followsPaper reports whether the data and the recipe are those of the paper.
func (t *Table) followsPaper() bool {
	training, inPaper := protocol.Of(t.Net, t.Dataset)
	theirs := setup.Config{Epochs: training.Epochs, BatchSize: protocol.BatchSize, LearningRate: training.Rate}
	sameData := t.DataStatus == data.Official && t.shared.DataOptions.String() == ""
	return inPaper && sameData && slices.Equal(recipeWords(t.shared.Config), recipeWords(theirs))
}

func (t *Table) addPaper() {
	if !t.followsPaper() {
		return
	}
	for _, r := range t.Rows {
		figures, ok := paper()[[4]string{t.Dataset, t.Setting, t.Net, r.Label}]
		if !ok {
			continue
		}
		const seeds = 5
		mean, std := figures[0], figures[1]
		const rounding = 0.005 / 100 // a deviation that is printed as 0.00 may be this large
		theirs := compare.Sample{N: seeds, Mean: mean, SD: max(std, rounding) * math.Sqrt(seeds/(seeds-1.0))}
		r.PaperMean = metric.Value(mean)
		r.PaperStd = metric.Value(std)
		if t.test == compare.Fixed {
			r.PaperP = metric.Value(compare.Welch(r.sample(score), theirs))
		}
	}
}
