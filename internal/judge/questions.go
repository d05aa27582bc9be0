package judge

import (
	"cmp"
	"slices"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/maths/random"
)

const (
	// The first questions are all from the random sample, and after them one in so many.
	firstRandom = 50
	randomEvery = 4
	// roundSize is how many questions are chosen from one posterior.
	roundSize = 25
)

// Asker chooses the examples to ask about. It keeps no state: the same answers bring the same questions.
type Asker struct {
	// Order lists all places at random, as the key and the ids fix it. Its longest answered start is a fair
	// sample, whatever else was answered.
	Order []int

	labels []int
	clocks []float64 // by place, each an exponential draw
}

// NewAsker takes each example's id and given label, and the run's seed.
func NewAsker(ids []string, labels []int, seed int64) *Asker {
	key := random.Seed(seed).For("review")
	a := &Asker{Order: data.Span(0, len(ids)), labels: labels, clocks: make([]float64, len(ids))}
	ranks := make([]random.Key, len(ids))
	for i, id := range ids {
		ranks[i] = key.For("sample").For(id)
		a.clocks[i] = key.For("choice").For(id).Rand().ExpFloat64()
	}
	slices.SortStableFunc(a.Order, func(i, j int) int { return cmp.Compare(ranks[i], ranks[j]) })
	return a
}

// Sample returns the longest start of the Order that has been answered, skipped or dropped.
func (a *Asker) Sample(answers data.Answers) []int {
	for n, i := range a.Order {
		if _, asked := answers[i]; !asked {
			return a.Order[:n]
		}
	}
	return a.Order
}

// Rank lists all places in the order in which they are worth asking about. It is a draw without replacement,
// in proportion to u⁴, where u = (1 − max q) + (1 − q[label])/2. Always to ask the most doubtful would find
// only the mistakes that the judge already sees.
func (a *Asker) Rank(posterior [][]float32) []int {
	times := make([]float64, len(posterior))
	for i, q := range posterior {
		u := float64(1-slices.Max(q)) + float64(1-q[a.labels[i]])/2
		times[i] = a.clocks[i] / (u*u*u*u + 1e-12)
	}
	ranking := data.Span(0, len(posterior))
	slices.SortStableFunc(ranking, func(i, j int) int { return cmp.Compare(times[i], times[j]) })
	return ranking
}

// Question is an example to ask about.
type Question struct {
	Place int
	// Random says that it belongs to the sample, so that no suggestion should be shown with it.
	Random bool
}

// Next returns at most n questions that have no answer yet, from a Rank and from the Order.
func (a *Asker) Next(answers data.Answers, ranking []int, n int) (questions []Question) {
	taken := map[int]bool{}
	isOpen := func(i int) bool {
		_, answered := answers[i]
		return !answered && !taken[i]
	}
	sample := 0
	for asked := len(answers); len(questions) < n && asked < len(a.Order); asked++ {
		sample += slices.IndexFunc(a.Order[sample:], isOpen)
		ranking = ranking[slices.IndexFunc(ranking, isOpen):]
		next := Question{Place: ranking[0]}
		// A sample that is behind, as after answers in bulk, gets every other question until it has caught up.
		due := firstRandom + (asked-firstRandom)/randomEvery
		if sample < firstRandom || sample < due && asked%2 == 0 {
			next = Question{Place: a.Order[sample], Random: true}
		}
		taken[next.Place] = true
		questions = append(questions, next)
	}
	return questions
}
