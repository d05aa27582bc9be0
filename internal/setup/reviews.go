package setup

import (
	"fmt"
	"strings"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/message/quantity"
	"github.com/curbench-go/curbench/internal/message/usage"
)

// The values of Config.ReviewBy beside its default. ByPerson stands only in a record, for Decisions.
const (
	AtRandom = "random"
	ByDoubt  = "doubt"
	ByPerson = "person"
)

// HasAnswers reports whether some of the config's labels are checked.
func HasAnswers(c Config) bool { return c.Reviews > 0 || len(c.Decisions) > 0 }

// WithoutAnswers returns the config with its labels as they are given.
func WithoutAnswers(c Config) Config {
	c.Decisions = nil
	c.Reviews = 0
	c.ReviewBy = ""
	return c
}

// withReviews gives made-up noise to the validation labels too, if the config has simulated answers. Clean ones
// would be true labels that nobody paid for.
func withReviews(s data.Setting, c Config) (data.Setting, error) {
	switch {
	case c.Reviews == 0:
		return s, nil
	case len(c.Decisions) > 0:
		return s, usage.Errorf("--reviews simulates a person, and --decisions gives a real one's answers; choose one")
	case s.Noisy() && strings.EqualFold(c.ValidLabels, "clean"):
		return s, usage.Errorf("with --reviews no further true label may pick the epoch; leave --valid-labels out")
	}
	s.NoisyValid = s.Noisy()
	return s, nil
}

// DescribeAnswers takes a record's or a result's count and choice of reviews. It returns "" for none.
func DescribeAnswers(reviews int, by string) string {
	simulated := quantity.Count(reviews, "simulated answer")
	switch {
	case reviews == 0:
		return ""
	case by == ByPerson:
		return quantity.Count(reviews, "decision")
	case by == "":
		return simulated
	}
	return fmt.Sprintf("%s, by %s", simulated, by)
}
