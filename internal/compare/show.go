package compare

import (
	"fmt"
	"math"
	"strings"

	"github.com/curbench-go/curbench/metric"
)

// ShowInterval gives two fractions in signed points, with more decimals than asked if they would look
// equal. It returns "" if they are undefined.
func ShowInterval(low, high metric.Value, decimals int) string {
	if !(low < high) {
		return ""
	}
	for float64(100*(high-low)) < math.Pow10(-decimals) {
		decimals++
	}
	return fmt.Sprintf("%+.*f to %+.*f", decimals, 100*float64(low), decimals, 100*float64(high))
}

// Span is an interval as a leaderboard prints it.
func Span(low, high metric.Value) string {
	return strings.ReplaceAll(ShowInterval(low, high, 1), "-", "−")
}

// Points is a gain as a leaderboard prints it, or "" if it is undefined.
func Points(gain metric.Value) string {
	switch {
	case !gain.Defined():
		return ""
	case math.Abs(100*float64(gain)) < 0.05:
		return "0.0"
	}
	return strings.Replace(fmt.Sprintf("%+.1f", 100*float64(gain)), "-", "−", 1)
}

// Mark is the sign of a verdict, or "" if it is unclear.
func Mark(verdict string) string { return map[string]string{Better: "▲", Worse: "▼"}[verdict] }

// Marked is a gain in Points, behind its verdict's Mark.
func Marked(gain metric.Value, verdict string) string {
	return strings.TrimSpace(Mark(verdict) + " " + Points(gain))
}
