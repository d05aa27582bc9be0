package method

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/curbench-go/curbench/internal/maths/lists"
)

// slack is how far apart two probabilities may be and still count as equal.
const slack = 1e-6

// findLabelIssues is confident learning's pruning by noise rate. p holds each example's probabilities
// under a model that never saw it, and order lists all examples, to break ties.
//
// J[c][j] estimates how many examples labelled c are of class j. Beside the flagged examples it
// returns J[j][j]/Σ_c J[c][j] for each class j: the share of it that has the right label.
func findLabelIssues(p [][]float64, labels, order []int) (flagged []int, survival []float64) {
	classes := len(p[0])
	members := make([][]int, classes)
	for _, id := range order {
		members[labels[id]] = append(members[labels[id]], id)
	}
	thresholds := confidentThresholds(p, members)

	diagonal, columnSums := make([]float64, classes), make([]float64, classes)
	for c, ids := range members {
		labelled := lists.Pick(p, ids)
		row := jointRow(labelled, c, thresholds)
		diagonal[c] = row[c]
		floats.Add(columnSums, row)
		flagged = append(flagged, lists.Pick(ids, prune(labelled, c, row))...)
	}
	for c := range diagonal {
		survival = append(survival, diagonal[c]/max(columnSums[c], 1))
	}
	return flagged, survival
}

// confidentThresholds returns for each class j the mean pⱼ of the examples labelled j. An empty class
// gets one that nothing reaches.
func confidentThresholds(p [][]float64, members [][]int) []float64 {
	thresholds := slices.Repeat([]float64{2}, len(members))
	for j, ids := range members {
		sum := 0.0
		for _, id := range ids {
			sum += p[id][j]
		}
		if len(ids) > 0 {
			thresholds[j] = max(sum/float64(len(ids)), 2*slack)
		}
	}
	return thresholds
}

// jointRow returns J[c], from the probabilities of the examples labelled c. It sums to their number.
func jointRow(p [][]float64, c int, thresholds []float64) []float64 {
	row := make([]float64, len(thresholds))
	for _, example := range p {
		var confident []int
		for j, threshold := range thresholds {
			if example[j] >= threshold-slack {
				confident = append(confident, j)
			}
		}
		switch {
		case len(confident) == 1:
			row[confident[0]]++
		case len(confident) > 1:
			row[floats.MaxIdx(example)]++
		}
	}
	row[c] = max(row[c], 1)

	sum := floats.Sum(row)
	for j := range row {
		row[j] = row[j] / sum * float64(len(p))
	}
	return roundKeepingSum(row)
}

// roundKeepingSum rounds by largest remainder. Of equal remainders, the later is rounded up.
func roundKeepingSum(values []float64) []float64 {
	rounded := make([]float64, len(values))
	remainders := make([]float64, len(values))
	for j, value := range values {
		rounded[j] = math.RoundToEven(value)
		remainders[j] = value - rounded[j]
	}
	missing := int(math.Round(floats.Sum(remainders)))
	order := lowest(remainders, len(values))
	for _, j := range order[:max(-missing, 0)] {
		rounded[j]--
	}
	for _, j := range order[len(order)-max(missing, 0):] {
		rounded[j]++
	}
	return rounded
}

// prune takes the probabilities of the examples labelled c, and J[c]. For each other class j it flags
// the J[c][j] with the largest pⱼ − p_c, but for those whose label is their likeliest class. It
// returns their positions.
func prune(p [][]float64, c int, row []float64) (flagged []int) {
	for j, count := range row {
		if row[c] == 0 {
			count-- // so that the class keeps an example
		}
		if j == c || count <= 0 {
			continue
		}
		margins := make([]float64, len(p))
		for i, example := range p {
			margins[i] = example[c] - example[j]
		}
		flagged = append(flagged, lowest(margins, int(count))...)
	}
	slices.Sort(flagged)
	likeliest := func(i int) bool { return p[i][c]+slack > floats.Max(p[i]) }
	return slices.DeleteFunc(slices.Compact(flagged), likeliest)
}
