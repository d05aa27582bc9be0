package table

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
)

// ReadScores returns the numbers of a column by the Cell of their row's id. An empty name stands for
// the only column beside the ids. A row without a number is left out.
func ReadScores(path, column string) (map[string]float64, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	t, err := NewReader(file, path, `the column "id" and one of scores`, func(names []string) bool { return slices.Contains(names, "id") })
	if err != nil {
		return nil, err
	}
	ids, at := slices.Index(t.Header, "id"), slices.Index(t.Header, strings.ToLower(column))
	if column == "" && len(t.Header) == 2 {
		at = 1 - ids
	} else if column == "" || at < 0 {
		return nil, fmt.Errorf("%s has the columns %q: set column to the one with the scores", path, t.Header)
	}
	scores := map[string]float64{}
	return scores, t.Each(func(fields []string) error {
		id, text := Cell(fields[ids]), fields[at]
		if t.Separator == ';' {
			text = strings.Replace(text, ",", ".", 1) // where commas mark decimals, semicolons separate
		}
		score, err := strconv.ParseFloat(text, 64)
		switch earlier, seen := scores[id]; {
		case text == "":
		case err != nil || math.IsNaN(score) || math.IsInf(score, 0):
			return fmt.Errorf("the score %q is not a finite number", fields[at])
		case seen && earlier != score:
			return fmt.Errorf("the id %q has two scores", fields[ids])
		default:
			scores[id] = score
		}
		return nil
	})
}
