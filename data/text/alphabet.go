package text

import "unicode"

// Alphabet is what the n-grams depend on of Unicode. With it a program finds the same ones, whichever version of
// Unicode it knows.
type Alphabet struct {
	// Lower gives the small letter of each capital.
	Lower map[rune]rune `json:"lower"`
	// Letters make up words, and Unspaced ones are cut into shorter pieces. Each range has its first and its last.
	Letters  [][2]rune `json:"letters"`
	Unspaced [][2]rune `json:"unspaced"`
}

// NewAlphabet lists today's.
func NewAlphabet() Alphabet {
	a := Alphabet{Lower: map[rune]rune{}, Letters: rangesOf(isInWords), Unspaced: rangesOf(isUnspaced)}
	for r := range rune(unicode.MaxRune) {
		if lower := unicode.ToLower(r); lower != r {
			a.Lower[r] = lower
		}
	}
	return a
}

func rangesOf(has func(rune) bool) (ranges [][2]rune) {
	for r := range rune(unicode.MaxRune) {
		switch last := len(ranges) - 1; {
		case !has(r):
		case last >= 0 && ranges[last][1] == r-1:
			ranges[last][1] = r
		default:
			ranges = append(ranges, [2]rune{r, r})
		}
	}
	return ranges
}
