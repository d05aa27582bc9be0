package recommend

import (
	"context"
	"errors"
	"time"

	"github.com/curbench-go/curbench/internal/pool"
)

// within does work that is asked to stop at a deadline, and is left behind if it takes longer than
// the grace to do so. Either gives errOutOfTime. A panic in one method is that method's failure.
func within[T any](
	ctx context.Context,
	deadline time.Time,
	grace time.Duration,
	work func(context.Context) (*T, error),
) (*T, error) {
	timed, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	type outcome struct {
		value *T
		err   error
	}
	ended := make(chan outcome, 1)
	go func() {
		value, err := pool.Guarded(func() (*T, error) { return work(timed) })
		ended <- outcome{value, err}
	}()

	select {
	case o := <-ended:
		if o.err != nil && errors.Is(timed.Err(), context.DeadlineExceeded) && ctx.Err() == nil {
			return nil, errOutOfTime
		}
		return o.value, o.err
	case <-time.After(time.Until(deadline) + grace):
		return nil, errOutOfTime
	}
}

// pace follows a training, which may have resumed in its middle. Shares are those of the whole run.
type pace struct {
	start, latest time.Time
	first, share  float64
}

func (p *pace) note(share float64) {
	p.latest = time.Now()
	p.share = share
	if p.start.IsZero() {
		p.start = p.latest
		p.first = share
	}
}

// whole returns the seconds that all of the training takes, or 0 if it has not moved.
func (p pace) whole() float64 {
	if p.share <= p.first {
		return 0
	}
	return p.latest.Sub(p.start).Seconds() / (p.share - p.first)
}
