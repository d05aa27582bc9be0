package text

import (
	"io"
	"math"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/unicode/norm"

	"github.com/curbench-go/curbench/internal/describe"
	"github.com/curbench-go/curbench/internal/maths/random"
)

var spareNgrams = sync.Pool{New: func() any { return &ngrams{} }}

// FixedFeatures counts each text's words, pairs of words and pieces of words. Those that few training texts
// have count for more, as in tf-idf, and each row has the length 1.
func (s *Set) FixedFeatures(train []int) describe.Features {
	const width, slots = 4096, 1 << 20
	keysOf := func(row int) []random.Key {
		g := spareNgrams.Get().(*ngrams)
		defer spareNgrams.Put(g)
		g.read(s, row)
		g.words = append(g.words, g.pieces...)
		return describe.Sorted(g.words)
	}
	texts := make([]int32, slots) // how many have an n-gram
	for _, row := range train {
		for _, key := range slices.Compact(keysOf(row)) {
			texts[key%slots]++
		}
	}
	rarities := make([]float64, slices.Max(texts)+1)
	for some := range rarities {
		rarities[some] = rarity(some, len(train))
	}
	weight := func(key random.Key) float64 { return rarities[texts[key%slots]] }
	features := describe.Hashed("word and character n-grams", width, s.Len(), func(vector []float32, row int) {
		describe.AddHashed(vector, keysOf(row), weight)
		describe.ToUnitLength(vector)
	})
	features.BesideNet = true // they have the names and the terms that a net does not know
	return s.BesideOthers(features, train)
}

// Surface compares texts letter by letter. Of other columns it lets only rounding pass.
func (s *Set) Surface(rows []int) describe.Surface {
	const sharedRuns = 0.85 // of two near-copies' characters, as the cosine of their vectors
	const rounding = 0.01   // standard deviations
	radius := math.Sqrt(2 * (1 - sharedRuns))
	features := s.shingles()
	if s.others != nil {
		radius /= 2 // a table's texts are often made from a pattern, and differ in one short word
		features = describe.Joined(features, s.OtherFeatures(rows), radius/rounding)
	}
	surface := describe.SurfaceOf(features, s.DigestRow)
	surface.Radius = radius
	return surface
}

// shingles returns features by which texts can be compared letter by letter: each distinct run of five
// characters, without case and punctuation. A row has the length 1.
func (s *Set) shingles() describe.Features {
	const width, length = 1024, 5
	return describe.ByRow("runs of characters", width, func(vector []float32, row int) {
		content := s.Text(row)
		if words := slices.Collect(wordsOf(content)); len(words) > 0 {
			content = strings.Join(words, " ")
		}
		letters := []rune(" " + content + " ")
		keys := make([]random.Key, 0, len(letters))
		for i := range max(len(letters)-length+1, 1) {
			keys = append(keys, hashLetters(0, letters[i:min(i+length, len(letters))]))
		}
		describe.AddHashed(vector, slices.Compact(describe.Sorted(keys)), func(random.Key) float64 { return 1 })
		describe.ToUnitLength(vector)
	})
}

// DigestRow writes what an example shares with its copies: its texts, whatever their letter case,
// spacing and way of composing accents, and its other inputs.
func (s *Set) DigestRow(w io.Writer, row int) {
	s.digestTexts(w, row)
	if s.others != nil && s.others.rows[row] >= 0 {
		s.others.table.DigestRow(w, s.others.rows[row])
	}
}

func (s *Set) digestTexts(w io.Writer, row int) {
	for _, texts := range [][]string{s.First, s.Second} {
		if row < len(texts) {
			words := strings.Fields(strings.ToLower(norm.NFC.String(texts[row])))
			_, _ = io.WriteString(w, strings.Join(words, " ")+"\n")
		}
	}
}
