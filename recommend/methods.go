package recommend

import (
	"maps"
	"slices"
	"strings"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/declare/param"
	"github.com/curbench-go/curbench/internal/judge"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/internal/run"
	"github.com/curbench-go/curbench/internal/setup"
	"github.com/curbench-go/curbench/method"
)

// unevenRatio is the ratio of the largest class to the smallest from which classes count as uneven.
const unevenRatio = 3

const amend = "amend"

// members returns the methods of a stack, or else the one method.
func members(name string) []string { return strings.Split(name, "+") }

// amends reports whether a method is amend, or a stack with it.
func amends(name string) bool { return slices.Contains(members(name), amend) }

// usualMethods returns those to try when the user names none. A short budget reaches only the first.
func usualMethods(outline *run.Outline, frozen bool) []string {
	names := []string{"crossfit", "elr", "gce", "superloss", "logit_adjust"}
	uneven := slices.Max(outline.ClassSizes) >= unevenRatio*slices.Min(outline.ClassSizes)
	if uneven || outline.Setting.Imbalance >= unevenRatio { // added noise evens the labels out
		names = []string{"logit_adjust", "crossfit", "crossfit+logit_adjust", "class_balanced", "elr", "gce", "superloss"}
	}
	if outline.HasAnswers {
		names = append([]string{amend, "reviewed_only", "glc"}, names...)
	}
	if outline.Domain == data.Vision && !frozen {
		names = append(names, "mixup")
	}
	return append(names, "spl", "label_smoothing", "coteaching", "aum", "infobatch")
}

// namedMethods returns the methods that the user's words stand for, without base.
func namedMethods(words []string) (names []string, err error) {
	for _, word := range words {
		group := setup.MethodGroup(word)
		if group == nil {
			group = []string{word}
		}
		for _, name := range group {
			spec, err := method.Lookup(name)
			if err != nil {
				return nil, err
			}
			if spec.Name != "base" && !slices.Contains(names, spec.Name) {
				names = append(names, spec.Name)
			}
		}
	}
	if len(words) > 0 && len(names) == 0 {
		return nil, usage.Errorf("base always takes part; name a method to set against it")
	}
	return names, nil
}

// otherParams is the second setting that a method is tried with.
var otherParams = map[string]map[string]any{
	amend:             {"start": 1},
	"aum":             {"percentile": 90},
	"class_balanced":  {"defer": 0},
	"coteaching":      {"forget_rate": 0.4},
	"crossfit":        {"trust": "labels"},
	"elr":             {"lam": 1},
	"gce":             {"q": 0.4},
	"label_smoothing": {"smoothing": 0.3},
	"logit_adjust":    {"tau": 0.5},
	"mixup":           {"alpha": 0.2},
	"spl":             {"start_rate": 0.5},
	"superloss":       {"lam": 0.25},
	"ttcl":            {"start_rate": 0.5},
}

// shortRun is the most epochs at which pacing by epoch is too coarse.
const shortRun = 10

// firstParams returns what a method is given in place of the defaults that would make it privileged,
// starve a class, or do nothing in a short run.
func firstParams(name string, epochs int) map[string]any {
	wanted := map[string]any{"teacher": judge.Teacher, "forget_rate": 0.2, "balanced": true}
	if epochs <= shortRun {
		wanted["pace_by"] = "step"
	}
	return changesToEach(name, func(string) map[string]any { return wanted })
}

// secondParams returns nil for a method that has no second setting.
func secondParams(name string, epochs int) map[string]any {
	changes := changesToEach(name, func(member string) map[string]any { return otherParams[member] })
	if len(changes) == 0 {
		return nil
	}
	params := firstParams(name, epochs)
	maps.Copy(params, changes)
	return params
}

// changesToEach is changesTo for what may be a stack. Its keys read METHOD.KEY.
func changesToEach(name string, values func(member string) map[string]any) map[string]any {
	changes := map[string]any{}
	for _, member := range members(name) {
		for key, value := range changesTo(member, values(member)) {
			changes[member+"."+key] = value
		}
	}
	return changes
}

// changesTo keeps the values that the method has a parameter for, takes, and lacks by default. A
// program's own method may use the same names for other things.
func changesTo(name string, values map[string]any) map[string]any {
	changes := map[string]any{}
	spec, err := method.Lookup(name)
	if err != nil || spec.Source != "" { // the defaults of one in Python are what its user chose
		return changes
	}
	for _, field := range param.Fields(spec.New()) {
		value, wanted := values[field.Name]
		if !wanted || param.Format(value) == field.String() {
			continue
		}
		if param.Apply(spec.New(), name, map[string]any{field.Name: value}, 1) == nil {
			changes[field.Name] = value
		}
	}
	return changes
}
