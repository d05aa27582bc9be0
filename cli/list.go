package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/declare/param"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/internal/run"
	"github.com/curbench-go/curbench/method"
	"github.com/curbench-go/curbench/model"
)

// A listing gives one section as a value for JSON, and as text.
type listing func() (any, func(t *textTable))

func (a *app) listCommand() *cobra.Command {
	sections := []string{"data", "nets", "methods"}
	listings := map[string]listing{"data": listData, "nets": listNets, "methods": listMethods}
	return &cobra.Command{
		Use:       "list [data|nets|methods]",
		Short:     "Show the datasets, nets and methods",
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: sections,
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 1 {
				list := listings[strings.ToLower(args[0])]
				if list == nil {
					return usage.Unknown("list", args[0], sections)
				}
				return a.print(list())
			}
			all := map[string]any{}
			for _, section := range sections {
				all[section], _ = listings[section]()
			}
			return a.print(all, func(t *textTable) {
				for i, section := range sections {
					if i > 0 {
						t.line("")
					}
					_, text := listings[section]()
					text(t)
				}
			})
		},
	}
}

func listData() (any, func(*textTable)) {
	var items []map[string]any
	for _, s := range data.Sources() {
		items = append(items, map[string]any{
			"name": s.Name, "domain": s.Domain, "train": s.Sizes.Train, "valid": s.Sizes.Valid, "test": s.Sizes.Test,
			"classes": s.Classes, "metric": s.Metric, "status": s.Status,
		})
	}
	return items, func(t *textTable) {
		t.row("DATASET", "DOMAIN", "TRAIN", "VALID", "TEST", "CLASSES", "METRIC", "ORIGIN")
		for _, s := range data.Sources() {
			t.row(s.Name, s.Domain, count(s.Sizes.Train), count(s.Sizes.Valid), count(s.Sizes.Test), count(s.Classes), s.Metric, s.Status)
		}
		t.line(`Those marked "own" are not the paper's, and are split and scored as your own data is.`)
		t.line("Each also comes as DATASET-noise-P and DATASET-imbalance-R. Other TUDatasets go by their names, and your own data by its path.")
	}
}

func listNets() (any, func(*textTable)) {
	var items []map[string]any
	for _, s := range model.Specs() {
		items = append(items, map[string]any{
			"name":       s.Name,
			"domain":     s.Domain,
			"mechanism":  s.Mechanism,
			"parameters": s.Parameters,
			"counted_on": s.CountedOn,
		})
	}
	return items, func(t *textTable) {
		t.row("NET", "DOMAIN", "MECHANISM", "PARAMETERS", "COUNTED ON")
		for _, s := range model.Specs() {
			t.row(s.Name, s.Domain, cmp.Or(s.Mechanism, "-"), count(s.Parameters), cmp.Or(s.CountedOn, "-"))
		}
		t.line("--net also takes a pretrained model's folder or name on Hugging Face, such as:")
		t.row("MODEL", "DOMAIN", "ARCHITECTURE")
		for _, s := range model.Models() {
			t.row(s.Name, s.Domain, s.Mechanism)
		}
	}
}

func appliesTo(s *method.Spec) string {
	text, least := cmp.Or(string(s.Domain), "all")+" data", s.MinClasses
	if bound, ok := s.New().(method.ClassBound); ok {
		least = max(least, bound.MinClasses())
	}
	if least > 2 {
		text += fmt.Sprintf(" with %d or more classes", least)
	}
	return text
}

func kind(s *method.Spec) string {
	if s.Baseline && s.Kind != method.None {
		return string(s.Kind) + " (a baseline, not a curriculum)"
	}
	return string(s.Kind)
}

func needs(s *method.Spec) []string {
	names := []string{}
	for _, need := range s.Needs {
		names = append(names, string(need))
	}
	return names
}

func stacking(s *method.Spec) string {
	if why := s.WhyAlone(); why != "" {
		return "does not stack: " + why
	}
	return "parts: " + strings.Join(s.Parts(), ", ")
}

func inOwnLoop(s *method.Spec) string {
	if run.WorksOutside(s, s.New()) == nil {
		return "yes"
	}
	if setting := run.SettingForOutside(s); setting != "" {
		return "only with " + setting
	}
	return "no"
}

func listMethods() (any, func(*textTable)) {
	var items []map[string]any
	for _, s := range method.Specs() {
		params := []map[string]any{}
		for _, f := range param.Fields(s.New()) {
			params = append(params, map[string]any{
				"name":               f.Name,
				"aliases":            f.Aliases,
				"default":            f.Value(),
				"valid":              f.Valid(),
				"scales_with_epochs": f.Scaled,
				"help":               f.Help,
			})
		}
		items = append(items, map[string]any{
			"name":       s.Name,
			"kind":       s.Kind,
			"baseline":   s.Baseline,
			"applies_to": appliesTo(s),
			"needs":      needs(s),
			"parts":      s.Parts(),
			"stacks":     s.WhyAlone() == "",
			"own_loop":   run.WorksOutside(s, s.New()) == nil,
			"summary":    s.Summary,
			"params":     params,
		})
	}
	return items, func(t *textTable) {
		for _, s := range method.Specs() {
			t.line(s.Name + ": " + s.Summary)
			t.line("  kind: " + kind(s) + "; applies to " + appliesTo(s))
			t.line("  " + stacking(s))
			if len(s.Needs) > 0 {
				t.line("  needs: " + strings.Join(needs(s), ", "))
			}
			t.line("  in your own PyTorch loop: " + inOwnLoop(s))
			for _, f := range param.Fields(s.New()) {
				setting, help := "  "+f.Name+"="+f.String(), f.Help
				if f.Scaled {
					setting += "†"
				}
				if f.Valid() != "" {
					help += " (" + f.Valid() + ")"
				}
				t.row(setting, help)
			}
			t.line("")
		}
		t.line("† for 200 epochs; the default scales with --epochs.")
	}
}
