package table

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// ReadScores returns the numbers of a column by the Cell of their row's id. An empty name stands for
// "score", or the only column beside the ids. A row without a number is left out.
func ReadScores(path, column string) (map[string]float64, error) {
	hasIDs := func(names []string) bool { return len(names) > 1 && slices.Contains(names, "id") }
	t, err := Open(path, Options{}, hasIDs)
	if err != nil {
		return nil, err
	}
	defer t.Close()
	if !hasIDs(t.Header) {
		return nil, fmt.Errorf(`%s has no header with the column "id" and one of scores; it starts %.40q`, path, t.Header)
	}
	ids := slices.Index(t.Header, "id")
	at := slices.Index(t.Header, Fold(cmp.Or(column, "score")))
	if column == "" && len(t.Header) == 2 {
		at = 1 - ids
	} else if at < 0 {
		return nil, fmt.Errorf("%s has the columns %q: set column to the one with the scores", path, t.Header)
	}
	scores := map[string]float64{}
	return scores, t.Each([]int{ids, at}, func(fields []string, _ int) error {
		id, text := Cell(fields[0]), fields[1]
		if t.Separator == ';' {
			text = strings.Replace(text, ",", ".", 1) // where commas mark decimals, semicolons separate
		}
		score, err := strconv.ParseFloat(text, 64)
		earlier, seen := scores[id]
		switch {
		case text == "":
		case err != nil || math.IsNaN(score) || math.IsInf(score, 0):
			return fmt.Errorf("the score %q is not a finite number", fields[1])
		case seen && earlier != score:
			return fmt.Errorf("the id %q has two scores", fields[0])
		default:
			scores[id] = score
		}
		return nil
	})
}
