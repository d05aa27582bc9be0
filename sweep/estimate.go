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
		e.add(curbench.Estimate(ctx, runs, each), jobs)
	}
	return e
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
