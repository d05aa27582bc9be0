// Package sweep plans many runs, and does them on this machine or through Slurm.
package sweep

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/internal/declare/param"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/internal/setup"
	"github.com/curbench-go/curbench/method"
)

// Grid stands for every combination of its values. The zero value is an empty one.
type Grid struct {
	values map[string][]string            // by axis
	params map[string]map[string][]string // by method and key
	// where locates the grid, under "", and each method's parameters in their file.
	where map[string]string
	// Combine gives each rate of noise each imbalance. Otherwise each value of the two is a setting.
	Combine bool
}

// Set replaces the values of one of Keys, or of a method's parameter, which is written METHOD.KEY.
func (g *Grid) Set(key string, values ...string) error {
	if g.values == nil {
		g.values = map[string][]string{}
		g.params = map[string]map[string][]string{}
		g.where = map[string]string{}
	}
	var texts []string
	for _, value := range values {
		value = strings.TrimSpace(value)
		if group := setup.MethodGroup(value); key == "method" && group != nil {
			texts = append(texts, group...)
		} else if value != "" {
			texts = append(texts, value)
		}
	}
	if len(texts) == 0 {
		return usage.Errorf("%s has no value", key)
	}
	if name, parameter, ok := strings.Cut(key, "."); ok {
		return g.setParameter(name, parameter, texts)
	}
	i := slices.Index(Keys(), key)
	if i < 0 {
		return usage.Unknown("key", key, append(Keys(), "set", "combine", "tasks"))
	}
	if axes[i].isList() {
		texts = []string{strings.Join(texts, listSeparator)}
	}
	for _, text := range texts {
		if err := axes[i].check(text); err != nil {
			return err
		}
	}
	g.values[key] = texts
	return nil
}

func (g *Grid) setParameter(name, key string, texts []string) error {
	spec, err := method.Lookup(name)
	if err != nil {
		return err
	}
	for _, text := range texts {
		if err := param.Apply(spec.New(), spec.Name, map[string]any{key: text}, 1); err != nil {
			return err
		}
	}
	if g.params[spec.Name] == nil {
		g.params[spec.Name] = map[string][]string{}
	}
	field, err := param.Find(param.Fields(spec.New()), spec.Name, key)
	g.params[spec.Name][field.Name] = texts
	return err
}

// paramsByMethod returns the values of each method's parameters. A stack has those of its methods too,
// unless it is given its own.
func (g *Grid) paramsByMethod() (map[string]map[string][]string, error) {
	byMethod, unused := map[string]map[string][]string{}, maps.Clone(g.params)
	for _, name := range g.values["method"] {
		spec, _ := method.Lookup(name) // Set has checked the name
		values := map[string][]string{}
		for _, member := range spec.Members() {
			delete(unused, member)
			for key, texts := range g.params[member] {
				if member != spec.Name {
					values[member+"."+key] = texts
				}
			}
		}
		delete(unused, spec.Name)
		maps.Copy(values, g.params[spec.Name])
		byMethod[spec.Name] = values
	}
	if len(unused) > 0 {
		name := slices.Min(slices.Collect(maps.Keys(unused)))
		return nil, g.blame(name, usage.Errorf("parameters are set for %s, which is not among the methods", name))
	}
	return byMethod, nil
}

// take replaces the grid's values with those that another has.
func (g *Grid) take(other *Grid) {
	maps.Copy(g.values, other.values)
	for name, params := range other.params {
		g.params[name] = maps.Clone(params)
	}
	maps.Copy(g.where, other.where)
	g.Combine = g.Combine || other.Combine
}

func (g *Grid) valuesOf(key string) []string {
	if values, given := g.values[key]; given {
		return values
	}
	return defaults[key]
}

// blame adds where in its file the grid, or a method's parameters, were given.
func (g *Grid) blame(method string, err error) error {
	if where := cmp.Or(g.where[method], g.where[""]); where != "" {
		return fmt.Errorf("%s: %w", where, err)
	}
	return err
}

func (g *Grid) missing(key string) error {
	return g.blame("", usage.Errorf(`the sweep has no %s; "curbench list" shows what there is`, key))
}

// maxRuns is 30 times the paper's whole grid.
const maxRuns = 200_000

// configs returns the combinations.
func (g *Grid) configs() ([]curbench.Config, error) {
	if g.values["data"] == nil {
		return nil, g.missing("data")
	}
	describesNoise := g.values["noise-kind"] != nil || g.values["valid-labels"] != nil
	apart := []string{"imbalance"}
	if g.Combine {
		apart = nil
	}
	configs, err := g.cross(apart...)
	if err != nil {
		return nil, err
	}
	if g.values["noise"] == nil && describesNoise && lackNoise(configs) {
		return nil, g.blame("", setup.ErrNoNoise)
	}
	if g.Combine && (g.values["noise"] == nil || g.values["imbalance"] == nil) {
		return nil, g.blame("", usage.Errorf("combine crosses noise with imbalance, and needs values of both"))
	}
	if g.Combine || g.values["imbalance"] == nil {
		return configs, nil
	}
	if g.values["noise"] == nil && g.values["noise-kind"] == nil {
		configs = nil
	}
	imbalanced, err := g.cross("noise", "noise-kind", "valid-labels")
	return append(configs, imbalanced...), err
}

// lackNoise reports whether some configs say how labels are to be corrupted, and no config has noise.
func lackNoise(configs []curbench.Config) (lack bool) {
	for _, c := range configs {
		if setup.HasNoise(c) {
			return false
		}
		lack = lack || setup.DescribesNoise(c)
	}
	return lack
}

func (g *Grid) cross(without ...string) ([]curbench.Config, error) {
	configs := []curbench.Config{{}}
	vary := func(values func(c curbench.Config) []string, set func(*curbench.Config, string) error) {
		var next []curbench.Config
		for _, c := range configs {
			if len(next) > maxRuns {
				break
			}
			if values(c) == nil {
				next = append(next, c)
			}
			for _, text := range values(c) {
				_ = set(&c, text) // Set has checked the text
				next = append(next, c)
			}
		}
		configs = next
	}
	for _, a := range axes {
		if slices.Contains(without, a.Axis) {
			continue
		}
		if values := g.valuesOf(a.Axis); values != nil {
			vary(func(curbench.Config) []string { return values }, a.set)
		}
	}
	for i := range configs {
		c := &configs[i]
		spec, _ := method.Lookup(c.Method) // Set has checked the name
		c.Method = spec.Name
		c.Control = c.Control && c.Method != "base" // which has none
	}
	byMethod, err := g.paramsByMethod()
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(byMethod)) {
		for _, key := range slices.Sorted(maps.Keys(byMethod[name])) {
			values := map[string][]string{name: byMethod[name][key]}
			vary(func(c curbench.Config) []string { return values[c.Method] }, func(c *curbench.Config, text string) error {
				params := map[string]any{}
				maps.Copy(params, c.Params)
				params[key] = text
				c.Params = params
				return nil
			})
		}
	}
	if len(configs) > maxRuns {
		return nil, g.blame("", usage.Errorf("the sweep has more than %d runs; split it", maxRuns))
	}
	return configs, nil
}
