package download

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"
)

const (
	// retries is how often a busy server is asked again.
	retries = 5
	// longestWait is the most that a server may ask for: the hub's window, and a second for its rounding.
	longestWait = 5*time.Minute + time.Second
	// firstWait doubles with each retry.
	firstWait = time.Second
)

// busy is an answer of 429 or 5xx, which may be another one later.
type busy struct {
	error
	// wait is what the server asks for, and negative if it does not say.
	wait time.Duration
}

// Refusal returns the error for an answer that is not the one wanted. Retry knows which may pass.
func Refusal(response *http.Response) error {
	err := fmt.Errorf("the server answered %s", response.Status)
	if response.StatusCode != http.StatusTooManyRequests && response.StatusCode/100 != 5 {
		return err
	}
	limit := spentLimit.FindStringSubmatch(strings.Join(response.Header.Values("RateLimit"), ","))
	if limit != nil && response.StatusCode == http.StatusTooManyRequests {
		seconds, _ := strconv.ParseInt(limit[1], 10, 32) // the largest, if it is out of range
		return busy{err, time.Duration(seconds+1) * time.Second}
	}
	return busy{err, retryAfter(response.Header)}
}

// spentLimit matches a RateLimit with no requests remaining, such as "resolvers";r=0;t=55, where t is the
// seconds until it is renewed. The hub sends the header with every answer, whatever the reason for that.
var spentLimit = regexp.MustCompile(`;\s*r\s*=\s*0\s*;\s*t\s*=\s*(\d+)`)

// retryAfter reads a number of seconds or a date. It returns -1 for anything else.
func retryAfter(header http.Header) time.Duration {
	value := header.Get("Retry-After")
	seconds, err := strconv.ParseUint(value, 10, 64)
	if err == nil || errors.Is(err, strconv.ErrRange) {
		return time.Duration(min(seconds, math.MaxInt32)) * time.Second
	}
	date, err := http.ParseTime(value)
	if err != nil {
		return -1
	}
	// The date is by the server's clock, which may not agree with ours.
	now, err := http.ParseTime(header.Get("Date"))
	if err != nil {
		now = time.Now()
	}
	return max(date.Sub(now), 0)
}

// Retry calls request again for as long as it returns the Refusal of a busy server, up to a limit.
// In between it waits as long as the server asks, or else twice as long each time. progress, if not
// nil, hears of the waiting.
func Retry(ctx context.Context, progress func(task string, done, total int64), request func() error) error {
	for retry := 0; ; retry++ {
		err := request()
		var answer busy
		switch {
		case !errors.As(err, &answer):
			return err
		case answer.wait > longestWait:
			return fmt.Errorf("%w, and asks for a wait of %v; try again then", err, answer.wait)
		case retry == retries:
			return fmt.Errorf("%w, at the last of %d tries; try again later", err, retries+1)
		}
		wait := answer.wait
		if wait < 0 {
			// The random part keeps the jobs of a sweep from all coming back at once.
			wait = firstWait<<retry + rand.N(firstWait/2)
		}
		if err := pause(ctx, wait, fmt.Sprintf("%v; waiting", err), progress); err != nil {
			return err
		}
	}
}

func pause(ctx context.Context, wait time.Duration, task string, progress func(string, int64, int64)) error {
	start := time.Now()
	over := time.After(wait)
	ticks := time.Tick(200 * time.Millisecond)
	for {
		if progress != nil {
			progress(task, time.Since(start).Milliseconds(), wait.Milliseconds())
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-over:
			return nil
		case <-ticks:
		}
	}
}
