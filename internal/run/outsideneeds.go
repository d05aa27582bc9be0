package run

import (
	"fmt"
	"slices"

	"github.com/curbench-go/curbench/internal/declare/param"
	"github.com/curbench-go/curbench/internal/judge"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/method"
	"github.com/curbench-go/curbench/train"
)

// WorksOutside says why a configured method cannot steer a net that lives elsewhere, if so.
func WorksOutside(spec *method.Spec, hooks any) error {
	return allNeeds(spec, hooks).WorksWith(
		method.NeedsLogits, method.NeedsFeatures, method.NeedsTeacher, method.NeedsJudge)
}

// SettingForOutside returns one choice, such as "mode=loss", with which a method works there, or "".
func SettingForOutside(spec *method.Spec) string {
	for _, field := range param.Fields(spec.New()) {
		for _, choice := range field.Choices {
			hooks, err := spec.Configure(map[string]any{field.Name: choice}, 1)
			if err == nil && WorksOutside(spec, hooks) == nil {
				return field.Name + "=" + choice
			}
		}
	}
	return ""
}

// allNeeds adds the needs that show in the hooks, since a user's Spec may leave them out.
func allNeeds(spec *method.Spec, hooks any) *method.Spec {
	narrow := spec.Narrow(hooks)
	needs := slices.Clone(narrow.Needs)
	parts := train.PartsOf(hooks)
	if parts.Transform != nil {
		needs = append(needs, method.NeedsImages)
	}
	if parts.Teacher != nil {
		needs = slices.DeleteFunc(needs, func(n method.Need) bool { return n == method.NeedsTeacher })
		switch parts.Teacher() {
		case "":
		case judge.Teacher:
			needs = append(needs, method.NeedsJudge)
		default:
			needs = append(needs, method.NeedsTeacher)
		}
	}
	narrow.Needs = needs
	return narrow
}

// Needs reports whether the method has a need, with its parameters.
func (o *Outside) Needs(need method.Need) bool {
	return slices.Contains(allNeeds(o.Method, o.Hooks).Needs, need)
}

// checkNeeds speaks in the words of the Python package.
func (o *Outside) checkNeeds() error {
	name := o.Method.Name
	if err := WorksOutside(o.Method, o.Hooks); err != nil {
		advice := `"curbench list methods" shows which methods work there`
		if setting := SettingForOutside(o.Method); setting != "" {
			advice = "it works with " + setting
		}
		return fmt.Errorf("%w, which a loop of your own cannot give it; %s", err, advice)
	}
	switch {
	case o.Needs(method.NeedsTeacher) && o.given.Teacher == nil:
		return usage.Errorf("%s needs a teacher: give its logits for the training examples as "+
			`teacher=…, or give teacher=%q and features=…`, name, judge.Teacher)
	case o.Needs(method.NeedsJudge) && o.given.Features == nil:
		return usage.Errorf("%s needs fixed features for its judge: give a row for each training "+
			"example as features=…", name)
	}
	return nil
}
