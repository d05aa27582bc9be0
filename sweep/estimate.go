package sweep

import (
	"context"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/internal/pool"
)

// Estimate is a rough guess at the time that a sweep has left on this machine.
type Estimate struct {
	// Seconds leaves out the Unknown runs.
	Seconds float64 `json:"seconds"`
	// Each run is in one of these counts. Stored and Timed say what its curbench.Forecast goes by.
	Finished int `json:"finished"`
	Stored   int `json:"stored"`
	Timed    int `json:"timed"`
	Unknown  int `json:"unknown"`
	// Published counts those of a suite that go by its stored scores' times alone, from another machine.
	Published int `json:"published"`
	// These count the forecasts with the fields of the same names.
	AsBase    int `json:"as_base"`
	Unchecked int `json:"unchecked"`
}

// Estimate writes and downloads nothing. Once the context has ended, it goes by stored runs alone.
func (p *Plan) Estimate(ctx context.Context, options Options) Estimate {
	e := Estimate{Unknown: len(p.Runs)}
	workers, err := pool.New(options.Options)
	if err != nil {
		return e
	}
	for _, runs := range stages((&crew{}).checked(p.Runs)) {
		jobs := workers.Hire(runs)
		each := workers.Options(runs[0].Net)
		each.Device = workers.Devices[0]
		forecasts := curbench.Estimate(ctx, runs, each)
		for i, c := range runs {
			forecasts[i] = p.stored.improve(forecasts[i], c)
		}
		e.add(forecasts, jobs)
	}
	return e
}

// improve gives a forecast what it lacks: the time of base, or the method's multiple of that.
func (s scoreLines) improve(f curbench.Forecast, c curbench.Config) curbench.Forecast {
	if f.Finished || len(s.lines) == 0 {
		return f
	}
	base := s.seconds(c.Base())
	if base == 0 {
		return f
	}
	if f.Seconds == 0 {
		f = curbench.Forecast{Seconds: base, Published: true, AsBase: c.Method != "base"}
	}
	if own := s.seconds(c); f.AsBase && own > 0 {
		f.Seconds *= own / base
		f.AsBase = false
	}
	return f
}

// add takes the runs of one stage.
func (e *Estimate) add(forecasts []curbench.Forecast, jobs int) {
	sum, longest := 0.0, 0.0
	for _, f := range forecasts {
		switch {
		case f.Finished:
			e.Finished++
		case f.Seconds == 0:
			continue
		case f.Published:
			e.Published++
		case f.Stored:
			e.Stored++
		default:
			e.Timed++
		}
		e.Unknown--
		if f.AsBase {
			e.AsBase++
		}
		if f.Unchecked {
			e.Unchecked++
		}
		sum += f.Seconds
		longest = max(longest, f.Seconds)
	}
	e.Seconds += max(sum/float64(jobs), longest)
}
