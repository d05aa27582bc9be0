package recommend

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/internal/run"
	"github.com/curbench-go/curbench/internal/setup"
)

// lineup is the candidates, in the order in which they enter the race.
type lineup struct {
	candidates []*candidate
	// outline is that of the first candidate, which is base as its net's recipe has it.
	outline *run.Outline
	// leftOut says why a method that the user named is not among them.
	leftOut []string
}

// isReal reports whether the data is the user's, with nothing made up.
func (l *lineup) isReal() bool { return l.outline.Own && l.outline.Setting == data.Setting{} }

// net is a config of base, with what its net makes of the data.
type net struct {
	config  curbench.Config
	outline *run.Outline
}

// A tuning changes a config in one way. It reports false where that way is closed.
type tuning func(config *curbench.Config, n net) bool

var tunings = []tuning{
	func(*curbench.Config, net) bool { return true },
	rateTimes(1.0 / 3),
	rateTimes(3),
	otherSetting,
}

// rateTimes leaves a learning rate that the user chose alone.
func rateTimes(factor float64) tuning {
	return func(config *curbench.Config, n net) bool {
		rounded := strconv.FormatFloat(factor*n.outline.Recipe.Rate, 'g', 2, 64)
		config.LearningRate, _ = strconv.ParseFloat(rounded, 64)
		return n.config.LearningRate == 0
	}
}

// otherSetting changes a method's parameters. base has none, and gets another recipe in their place.
func otherSetting(config *curbench.Config, n net) bool {
	recipe := n.outline.Recipe
	switch {
	case config.Method != "base":
		config.Params = secondParams(config.Method, recipe.Epochs)
		return config.Params != nil
	case config.Schedule != "":
		return rateTimes(0.1)(config, n)
	case recipe.Decays():
		config.Schedule = setup.Constant
	default:
		config.Schedule = setup.Cosine
	}
	return true
}

// lineUp reads the data. The candidates come in waves, each with one net and one tuning, and base
// leads each wave. So wherever time ends the list, base has had all that any method has.
func lineUp(ctx context.Context, q Question, w *workers) (*lineup, error) {
	methods, err := namedMethods(q.Methods)
	if err != nil {
		return nil, err
	}
	nets, err := netsFor(ctx, q, w)
	if err != nil {
		return nil, err
	}
	l := &lineup{outline: nets[0].outline}
	if methods == nil {
		methods = usualMethods(l.outline, nets[0].config.Freeze)
	}
	for _, tune := range tunings {
		for _, n := range nets {
			if err := l.addWave(n, tune, methods); err != nil {
				return nil, err
			}
		}
	}
	if len(q.Methods) == 0 {
		l.leftOut = nil
	}
	if !slices.ContainsFunc(l.candidates, hasMethod) {
		return nil, usage.Errorf("no method is left to try: %s", l.leftOut[0])
	}
	l.tuneBaseEarly()
	return l, nil
}

func (l *lineup) addWave(n net, tune tuning, methods []string) error {
	for _, name := range slices.Concat([]string{"base"}, methods) {
		config := n.config
		config.Method = name
		config.Params = firstParams(name, n.outline.Recipe.Epochs)
		if !tune(&config, n) {
			if name == "base" {
				return nil
			}
			continue
		}
		checked, err := setup.CheckFor(config, len(n.outline.ClassSizes))
		switch {
		case errors.Is(err, curbench.ErrNotApplicable):
			if !slices.Contains(l.leftOut, err.Error()) {
				l.leftOut = append(l.leftOut, err.Error())
			}
		case err != nil:
			return err
		default:
			l.candidates = append(l.candidates, newCandidate(checked, n.outline.Recipe.Rate))
		}
	}
	return nil
}

// tuneBaseEarly brings two more of base's candidates forward, behind the first method. A short race
// takes the best of several methods, and must not set that against a base that had a single try.
func (l *lineup) tuneBaseEarly() {
	var early, rest []*candidate
	bases, methods := 0, 0
	for _, c := range l.candidates {
		switch {
		case hasMethod(c) && methods < 1:
			methods++
			early = append(early, c)
		case !hasMethod(c) && bases < 3:
			bases++
			early = append(early, c)
		default:
			rest = append(rest, c)
		}
	}
	l.candidates = append(early, rest...)
}

// secondNets names another net to try beside a default one, where that costs no download.
var secondNets = map[string]string{"gin": "gcn", "mlp": "linear", "tabmlp": "linear"}

func netsFor(ctx context.Context, q Question, w *workers) (nets []net, err error) {
	config := q.Config
	names := q.Nets
	if len(names) == 0 {
		if config, err = config.WithNet(ctx, w.loading("")); err != nil {
			return nil, err
		}
		names = []string{config.Net}
		if second, ok := secondNets[config.Net]; ok {
			names = append(names, second)
		}
	}
	var configs []curbench.Config
	for _, name := range names {
		config.Net = name
		checked, err := config.Check()
		if err != nil {
			return nil, err
		}
		checked.Refit = false // it would add no score
		if !slices.ContainsFunc(configs, func(c curbench.Config) bool { return c.Net == checked.Net }) {
			configs = append(configs, checked)
		}
	}
	for _, config := range configs {
		outline, err := run.OutlineOf(ctx, config, setup.NewEnv(w.loading(config.Net)))
		if err != nil {
			return nil, err
		}
		nets = append(nets, net{config: config, outline: outline})
	}
	return nets, nil
}
