package workbook

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// valueOf gives a cell as a CSV file would have it: numbers with all their digits, and times in ISO 8601.
func (b *Book) valueOf(c cell) (string, error) {
	if c.value == "" {
		return "", nil
	}
	switch c.kind {
	case "s":
		text, ok := item(b.texts, c.value)
		if !ok {
			return "", fmt.Errorf("it lacks its text %.20q", c.value)
		}
		return text, nil
	case "b":
		truth, err := strconv.ParseBool(c.value)
		return strings.ToUpper(strconv.FormatBool(truth)), err
	case "d":
		return strings.TrimSuffix(strings.Replace(strings.TrimSuffix(c.value, "Z"), "T", " ", 1), " 00:00:00"), nil
	case "", "n":
		number, err := strconv.ParseFloat(strings.TrimSpace(c.value), 64)
		format, _ := item(b.formats, c.style)
		return format.text(number, b.from1904), err
	}
	return unescape(c.value), nil
}

// escaped matches a character that XML cannot hold, by its code.
var escaped = regexp.MustCompile(`_x[0-9A-Fa-f]{4}_`)

func unescape(text string) string {
	if !strings.Contains(text, "_x") {
		return text
	}
	return escaped.ReplaceAllStringFunc(text, func(match string) string {
		code, _ := strconv.ParseUint(match[2:6], 16, 16)
		return string(rune(code))
	})
}

// numberFormat is as much of how a number is shown as changes what it means.
type numberFormat struct {
	date, clock bool
	digits      int // that zeros in front fill, as in a postcode
}

// builtInFormat knows the dates and times among the formats that a file need not spell out, East Asia's too.
func builtInFormat(id int) numberFormat {
	clock := 18 <= id && id <= 22 || id == 32 || id == 33 || id == 45 || id == 47
	date := 14 <= id && id <= 17 || id == 22 || 27 <= id && id <= 36 && !clock || 50 <= id && id <= 58
	return numberFormat{date: date, clock: clock}
}

var (
	// decoration matches a format's literal text, spacing, colours and locales.
	decoration = regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^\]]*\]|general`)
	duration   = regexp.MustCompile(`\[(h+|m+|s+)\]`)
)

func parseFormat(code string) numberFormat {
	code = strings.ToLower(code)
	if duration.MatchString(code) { // it stays a number of days
		return numberFormat{}
	}
	code, _, _ = strings.Cut(decoration.ReplaceAllString(code, ""), ";")
	if strings.Trim(code, "0") == "" {
		return numberFormat{digits: len(code)}
	}
	// An m is the month, unless it stands beside hours or seconds.
	clock := strings.ContainsAny(code, "hs")
	return numberFormat{date: strings.ContainsAny(code, "yd") || !clock && strings.Contains(code, "m"), clock: clock}
}

func (f numberFormat) text(number float64, from1904 bool) string {
	const lastDay = 2958465 // 31 December 9999
	switch size := math.Abs(number); {
	case (f.date || f.clock) && number >= 0 && number < lastDay+1:
		return f.timeText(number, from1904)
	case f.digits > 1 && number == math.Floor(size):
		return fmt.Sprintf("%0*.0f", f.digits, number)
	case size >= 1e21 || size < 1e-6:
		return strconv.FormatFloat(number, 'g', -1, 64)
	}
	return strconv.FormatFloat(number, 'f', -1, 64)
}

func (f numberFormat) timeText(days float64, from1904 bool) string {
	const clock = "15:04:05.999"
	start := time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
	if from1904 {
		start = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
	} else if days < 60 { // Excel counts a 29 February 1900
		start = start.AddDate(0, 0, 1)
	}
	whole, fraction := math.Modf(days)
	inDay := time.Duration(fraction * float64(24*time.Hour)).Round(time.Millisecond)
	moment := start.AddDate(0, 0, int(whole)).Add(inDay)
	switch {
	case !f.date && whole == 0:
		return moment.Format(clock)
	case !f.clock && inDay == 0:
		return moment.Format(time.DateOnly)
	}
	return moment.Format(time.DateOnly + " " + clock)
}
