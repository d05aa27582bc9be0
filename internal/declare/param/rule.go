package param

import (
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"

	"github.com/curbench-go/curbench/internal/maths/floating"
	"github.com/curbench-go/curbench/internal/message/usage"
)

// Rule says which values a field takes, be it a method's parameter or a run's setting.
type Rule struct {
	Name    string
	Range   string // such as "[0,1)"
	Choices []string
}

// RuleOf reads the tags range and choices.
func RuleOf(name string, tag reflect.StructTag) Rule {
	return Rule{Name: name, Range: tag.Get("range"), Choices: strings.Fields(tag.Get("choices"))}
}

// Parse takes a value as a user writes it, and stores it where a pointer points.
func (r Rule) Parse(text string, pointer any) (err error) {
	switch target := pointer.(type) {
	case *string:
		*target, err = r.choice(text)
	case *bool:
		*target, err = strconv.ParseBool(strings.ToLower(text))
		if err != nil {
			err = usage.Errorf("%s must be true or false, not %q", r.Name, text)
		}
	case *float64:
		*target, err = r.number(text, false)
	case *int:
		var number float64
		number, err = r.number(text, true)
		*target = int(number)
	case *int64: // a seed, which a float64 would round
		*target, err = strconv.ParseInt(text, 10, 64)
		if err != nil {
			err = usage.Errorf("%s must be a whole number, not %q", r.Name, text)
		}
	case *[]int:
		*target = nil
		for part := range strings.SplitSeq(text, ":") {
			number, err := r.number(part, true)
			if err != nil {
				return err
			}
			*target = append(*target, int(number))
		}
	default:
		panic(fmt.Sprintf("the parameter %s must be a string, bool, float64, int, int64 or []int", r.Name))
	}
	return err
}

// choice accepts a listed word. In one such as "root-P", the capital stands for a number.
func (r Rule) choice(text string) (string, error) {
	if len(r.Choices) == 0 {
		return text, nil
	}
	text = strings.ToLower(text)
	for _, choice := range r.Choices {
		word, _, _ := strings.Cut(choice, "-")
		if choice == text || choice == strings.ReplaceAll(text, "-", "_") {
			return choice, nil
		}
		if rest, ok := strings.CutPrefix(text, word+"-"); ok && choice != strings.ToLower(choice) {
			if number, err := strconv.ParseFloat(rest, 64); err == nil && floating.IsFinite(number) {
				return word + "-" + Format(number), nil
			}
		}
	}
	return "", usage.Unknown(r.Name, text, r.Choices)
}

func (r Rule) number(text string, whole bool) (float64, error) {
	number, err := strconv.ParseFloat(text, 64)
	inside, bounds := r.bounds(number)
	kind := "a number"
	if whole {
		kind = "a whole number"
		inside = inside && number == math.Trunc(number) && math.Abs(number) <= math.MaxInt32
	}
	if err != nil || !floating.IsFinite(number) || !inside {
		return 0, usage.Errorf("%s must be %s, not %q", r.Name, strings.TrimSpace(kind+" "+bounds), text)
	}
	return number, nil
}

// Valid describes the values that the field may take, or is empty if any of its type will do.
func (r Rule) Valid() string {
	_, bounds := r.bounds(0)
	return bounds + strings.Join(r.Choices, ", ")
}

// bounds reports whether x is in the range, and puts the range into words.
func (r Rule) bounds(x float64) (inside bool, words string) {
	if r.Range == "" {
		return true, ""
	}
	low, high, _ := strings.Cut(r.Range[1:len(r.Range)-1], ",")
	inside = true
	var parts []string
	limit := func(text string, closed bool, sign float64, symbols ...string) {
		text = strings.TrimSpace(text)
		if text == "" {
			return
		}
		bound, err := strconv.ParseFloat(text, 64)
		if err != nil {
			panic(fmt.Sprintf("the range of the parameter %s must read like [0,1) or (0,)", r.Name))
		}
		inside = inside && (sign*x > sign*bound || closed && x == bound)
		if closed {
			symbols = symbols[1:]
		}
		parts = append(parts, symbols[0]+" "+text)
	}
	limit(low, r.Range[0] == '[', 1, ">", "≥")
	limit(high, strings.HasSuffix(r.Range, "]"), -1, "<", "≤")
	return inside, strings.Join(parts, " and ")
}
