package report

import (
	"fmt"
	"slices"

	"github.com/curbench-go/curbench/internal/declare/option"
	"github.com/curbench-go/curbench/internal/setup"
)

// recipe lists the settings of a config that say how it trained. It leaves out those that name a run, the
// setting, which a record has in its data's name, and the data's options, which that data's hash covers.
func recipe(c *setup.Config) []option.Field {
	apart := []string{
		"data", "net", "method", "control", "seed", "noise", "noise_kind", "valid_labels", "imbalance", "decisions",
	}
	for _, f := range option.Fields(&c.DataOptions) {
		apart = append(apart, f.Key)
	}
	return filter(option.Fields(c), func(f option.Field) bool { return !slices.Contains(apart, f.Key) })
}

// recipeWords has a few words for each setting of the recipe.
func recipeWords(c setup.Config) []string { return mapped(recipe(&c), inWords) }

func inWords(f option.Field) string {
	switch {
	case !f.IsSet():
		return "default " + f.Name
	case f.Value() == true:
		return f.Name
	}
	return fmt.Sprint(f.Name, " ", f.Value())
}
