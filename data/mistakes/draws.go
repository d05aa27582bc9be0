package mistakes

import (
	"math/bits"
	"slices"

	"gonum.org/v1/gonum/mathext/prng"
)

// draws are those of Python's random.Random(0), so that a few lines of Python give the same tables.
type draws struct{ *prng.MT19937 }

func newDraws() draws {
	twister := prng.NewMT19937()
	twister.SeedFromKeys([]uint32{0})
	return draws{twister}
}

// below uses up a draw even if n is 1.
func (d draws) below(n int) int {
	for {
		if drawn := int(d.Uint32() >> (32 - bits.Len(uint(n)))); drawn < n {
			return drawn
		}
	}
}

// choice is random.choice.
func (d draws) choice(votes []string) string { return votes[d.below(len(votes))] }

// majority draws one of the classes with the most votes, from the order of their names.
func (d draws) majority(votes []string) string {
	counts, most := map[string]int{}, 0
	for _, vote := range votes {
		counts[vote]++
		most = max(most, counts[vote])
	}
	classes := slices.Compact(slices.Sorted(slices.Values(votes)))
	return d.choice(slices.DeleteFunc(classes, func(class string) bool { return counts[class] < most }))
}

// shuffle is random.shuffle.
func (d draws) shuffle(rows [][]string) {
	for i := len(rows) - 1; i > 0; i-- {
		j := d.below(i + 1)
		rows[i], rows[j] = rows[j], rows[i]
	}
}

// sample is random.sample, where n is a large part of the rows.
func (d draws) sample(rows [][]string, n int) (drawn [][]string) {
	pool := slices.Clone(rows)
	for range n {
		i, last := d.below(len(pool)), len(pool)-1
		drawn = append(drawn, pool[i])
		pool[i] = pool[last]
		pool = pool[:last]
	}
	return drawn
}
