package recommend

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
	"github.com/curbench-go/curbench/metric"
)

// spread is the standard deviation of one simulated run's score, on validation and on test alike.
const spread = 0.03

// simulation is a track whose runs take no real time. Each score is drawn on its own, so pairing by
// seed gains nothing, and a gain's spread is √2 times a score's.
type simulation struct {
	random  *rand.Rand
	clock   float64
	running []simulated
	started []trial
	// effect gives a candidate's true score above 0.7. alter, unless nil, may change how a run ends.
	effect func(*candidate) float64
	alter  func(*simulated)
}

type simulated struct {
	finish
	seconds float64
	ends    float64
}

func (s *simulation) now() float64      { return s.clock }
func (s *simulation) interrupted() bool { return false }
func (s *simulation) log(string)        {}

// start takes about a second for base, and up to twice that for a method.
func (s *simulation) start(t trial, stopAt float64) {
	score := func() metric.Value { return metric.Value(0.7 + s.effect(t.candidate) + spread*s.random.NormFloat64()) }
	run := simulated{seconds: 0.9 + 0.2*s.random.Float64()}
	if hasMethod(t.candidate) {
		run.seconds *= 1 + s.random.Float64()
	}
	run.trial = t
	run.result = &curbench.Result{Seed: t.seed}
	run.result.Valid = score()
	run.result.Score = score()
	if s.alter != nil {
		s.alter(&run)
	}
	run.result.TrainSeconds = run.seconds
	run.ends = s.clock + run.seconds
	if run.ends > stopAt {
		run.ends = stopAt
		run.finish = finish{trial: t, err: errOutOfTime, whole: run.seconds}
	}
	s.running = append(s.running, run)
	s.started = append(s.started, t)
}

func (s *simulation) wait() finish {
	first := 0
	for i, run := range s.running {
		if run.ends < s.running[first].ends {
			first = i
		}
	}
	run := s.running[first]
	s.running = slices.Delete(s.running, first, first+1)
	s.clock = run.ends
	return run.finish
}

// simulate lines up base and eight methods at three learning rates, for two jobs.
func simulate(seed uint64, budget float64, effect func(*candidate) float64) (*contest, *simulation) {
	s := &simulation{random: rand.New(rand.NewPCG(seed, 0)), effect: effect}
	field := &lineup{}
	for _, rate := range []float64{0.01, 0.0033, 0.03} {
		field.candidates = append(field.candidates, newCandidate(curbench.Config{Method: "base"}, rate))
		for i := range 8 {
			field.candidates = append(field.candidates, newCandidate(curbench.Config{Method: fmt.Sprint("m", i)}, rate))
		}
	}
	field.tuneBaseEarly()
	return &contest{track: s, candidates: field.candidates, jobs: 2, budget: budget, margin: 0.01, firstSeed: 1}, s
}

func noEffect(*candidate) float64 { return 0 }

// oneHelps gives one method a gain, in standard deviations of a score.
func oneHelps(name string, deviations float64) func(*candidate) float64 {
	return func(c *candidate) float64 {
		if c.config.Method == name {
			return deviations * spread
		}
		return 0
	}
}

func TestErrorRatesOfSimulatedRaces(t *testing.T) {
	const races = 1000
	for _, c := range []struct {
		deviations, budget      float64
		leastBetter, mostBetter float64
	}{
		{deviations: 0, budget: 40, mostBetter: 0.05},
		{deviations: 0, budget: 150, mostBetter: 0.05},
		{deviations: 2, budget: 40, leastBetter: 0.8, mostBetter: 1},
		{deviations: 2, budget: 150, leastBetter: 0.8, mostBetter: 1},
	} {
		var better, covered, runs float64
		for race := range races {
			effect := oneHelps(fmt.Sprint("m", race%8), c.deviations)
			contest, s := simulate(uint64(race), c.budget, effect)
			final, err := contest.decide()
			testenv.Must(t, err)
			if s.clock > 1.1*c.budget {
				t.Fatalf("a race took %.1f of a budget of %v", s.clock, c.budget)
			}
			if final.verdict() == Better {
				better++
			}
			if truth := metric.Value(effect(final.challenger)); !final.Low.Defined() || final.Low <= truth && truth <= final.High {
				covered++
			}
			runs += float64(len(s.started))
		}
		t.Logf("gain %v, budget %v: %.1f%% better, %.1f%% covered, %.0f runs",
			c.deviations, c.budget, 100*better/races, 100*covered/races, runs/races)
		if better/races < c.leastBetter || better/races > c.mostBetter || covered/races < 0.95 {
			t.Error("that is out of bounds")
		}
	}
}

// A user who is told "undecided" asks again with more time, as often as it takes.
func TestAskingAgainKeepsTheErrorRate(t *testing.T) {
	const races = 2000
	missed := 0.0
	for race := range races {
		c, _ := simulate(uint64(race), 10, noEffect)
		c.candidates = c.candidates[:2]
		c.margin = 0
		for ; c.budget < 60; c.budget += 5 {
			final, err := c.decide()
			testenv.Must(t, err)
			if final.Low > 0 || final.High < 0 {
				missed++
				break
			}
		}
	}
	t.Logf("an interval missed in %.1f%%", 100*missed/races)
	if missed/races > 0.05 || missed == 0 {
		t.Error("that is out of bounds")
	}
}

func TestTestScoresTakeNoPartInTheChoice(t *testing.T) {
	c, s := simulate(1, 200, oneHelps("m3", 10))
	s.alter = func(run *simulated) {
		if run.config.Method == "m5" {
			run.result.Score = 1
		}
	}
	final, err := c.decide()
	testenv.Must(t, err)
	if final.challenger.config.Method != "m3" || final.verdict() != Better {
		t.Errorf("the winner is %v, and is %s", final.challenger, final.verdict())
	}
	for _, started := range s.started {
		confirms := started.candidate == final.base || started.candidate == final.challenger
		if !confirms && final.scores.Method.At(started.seed).Defined() {
			t.Errorf("%v raced on the seed %d, which also confirms", started.candidate, started.seed)
		}
	}
}

func TestBaseIsTunedAsMuchAsAnyMethodAtEveryBudget(t *testing.T) {
	for budget := 3.0; budget < 200; budget *= 1.3 {
		c, _ := simulate(2, budget, noEffect)
		_, err := c.decide()
		testenv.Must(t, err)
		tries := map[string]int{}
		for _, each := range c.candidates {
			if len(each.runs) > 0 {
				tries[each.config.Method]++
			}
		}
		for name, count := range tries {
			if count > tries["base"] {
				t.Errorf("with a budget of %.0f, %s had %d tries and base %d", budget, name, count, tries["base"])
			}
		}
	}
}

func TestABetterRateForBaseLeavesNoGain(t *testing.T) {
	c, _ := simulate(3, 600, func(c *candidate) float64 {
		if c.rate == 0.03 {
			return 5 * spread
		}
		return 0
	})
	final, err := c.decide()
	testenv.Must(t, err)
	if final.base.rate != 0.03 || final.verdict() == Better {
		t.Errorf("%v is %s against %v", final.challenger, final.verdict(), final.base)
	}
}

func TestCandidatesThatFailOrArePrivilegedAreDropped(t *testing.T) {
	for name, spoil := range map[string]func(*simulated){
		"privileged": func(run *simulated) { run.result.Privileged = true },
		"undefined":  func(run *simulated) { run.result.Valid = metric.Value(math.NaN()) },
		"failing":    func(run *simulated) { run.err = errors.New("diverged") },
		"failing only when it is confirmed": func(run *simulated) {
			if run.seed > freshSeeds {
				run.err = errors.New("diverged")
			}
		},
	} {
		c, s := simulate(4, 300, func(c *candidate) float64 { return oneHelps("m0", 20)(c) + oneHelps("m1", 10)(c) })
		s.alter = func(run *simulated) {
			if run.config.Method == "m0" {
				spoil(run)
			}
		}
		final, err := c.decide()
		testenv.Must(t, err)
		if final.challenger.config.Method != "m1" || final.verdict() != Better {
			t.Errorf("%s: the winner is %v, and is %s", name, final.challenger, final.verdict())
		}
	}

	c, s := simulate(4, 300, noEffect)
	s.alter = func(run *simulated) { run.err = errors.New("the disk is full") }
	_, err := c.decide()
	testenv.WantError(t, err, "base", "the disk is full")
}

func TestASlowCandidateTakesNoTimeFromTheConfirmation(t *testing.T) {
	c, s := simulate(5, 100, oneHelps("m0", 10))
	s.alter = func(run *simulated) {
		if run.config.Method == "m2" {
			run.seconds = 1000
		}
	}
	final, err := c.decide()
	testenv.Must(t, err)
	if final.verdict() != Better || s.clock > 100 {
		t.Errorf("the verdict is %s after %.0f s", final.verdict(), s.clock)
	}
}

func TestWhatToUse(t *testing.T) {
	for name, c := range map[string]struct {
		gain, noise, seconds float64
		verdict              Verdict
		method               string
	}{
		"a clear gain, however dear":     {gain: 0.05, seconds: 3, verdict: Better, method: "m0"},
		"a sure gain within the margin":  {gain: 0.005, noise: 1e-5, seconds: 3, verdict: Better, method: "base"},
		"the same, at no cost":           {gain: 0.005, noise: 1e-5, seconds: 1, verdict: Better, method: "m0"},
		"as good, and faster":            {gain: -0.0001, seconds: 0.5, verdict: Same, method: "m0"},
		"as good, and as fast by chance": {gain: 0, seconds: 0.97, verdict: Same, method: "base"},
		"faster, and clearly worse":      {gain: -0.05, seconds: 0.5, verdict: Worse, method: "base"},
	} {
		contest, s := simulate(6, 100, noEffect)
		contest.candidates = contest.candidates[:2]
		s.alter = func(run *simulated) {
			run.seconds = 1
			run.result.Score = metric.Value(0.7 + cmp.Or(c.noise, 0.001)*s.random.NormFloat64())
			if hasMethod(run.candidate) {
				run.seconds = c.seconds
				run.result.Score += metric.Value(c.gain)
			}
		}
		final, err := contest.decide()
		testenv.Must(t, err)
		if use := final.toUse(0.01); final.verdict() != c.verdict || use.config.Method != c.method {
			t.Errorf("%s: %s, with %v", name, final.verdict(), use)
		}
	}
}

// The advice is a guess from a few seeds, so it is judged over many races.
func TestTheTimeThatIsAskedForUsuallyDecides(t *testing.T) {
	var asked, decided float64
	for race := range 300 {
		c, s := simulate(uint64(race), 15, oneHelps("m0", 1))
		final, err := c.decide()
		testenv.Must(t, err)
		more := c.moreSeconds(final)
		if final.verdict() != Undecided || more == 0 {
			continue
		}
		before := slices.Clone(s.started)
		finished := func(t trial) bool { return t.runs[t.seed] != nil }
		before = slices.DeleteFunc(before, func(t trial) bool { return !finished(t) })
		s.started = nil
		c.budget += more
		final, err = c.decide()
		testenv.Must(t, err)
		if slices.ContainsFunc(s.started, func(t trial) bool { return slices.Contains(before, t) }) {
			t.Fatal("a finished run was made again")
		}
		asked++
		if final.verdict() != Undecided {
			decided++
		}
	}
	t.Logf("%v of %v were decided", decided, asked)
	if asked < 50 || decided < asked/2 {
		t.Error("that is too few")
	}
}
