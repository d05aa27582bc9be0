package sweep

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/declare/option"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/internal/setup"
)

// Plan is the runs of a sweep, each once. Those on one dataset and net are together, with base first.
type Plan struct {
	Runs []curbench.Config
	// Skipped says which nets and methods do not apply to which data.
	Skipped []string

	stored scoreLines // a suite's
}

// NewPlan checks the grids' runs, and adds the base runs that they are compared with or learn from, and
// the run of each control's method. It reads data only to choose the net of a grid that has none.
func NewPlan(ctx context.Context, options curbench.Options, grids ...*Grid) (*Plan, error) {
	p := &Plan{}
	seen := map[string]bool{}
	var order []string // of the stages
	bases, others := map[string][]curbench.Config{}, map[string][]curbench.Config{}
	add := func(c curbench.Config) {
		id := key(c)
		if seen[id] {
			return
		}
		seen[id] = true
		s := stage(c)
		if bases[s] == nil && others[s] == nil {
			order = append(order, s)
		}
		if c.Method == "base" {
			bases[s] = append(bases[s], c)
		} else {
			others[s] = append(others[s], c)
		}
	}
	for _, g := range grids {
		configs, err := g.configs()
		if err != nil {
			return nil, err
		}
		if err := giveNets(ctx, configs, options); err != nil {
			return nil, g.blame("", err)
		}
		for _, c := range configs {
			if c, err = c.Check(); errors.Is(err, curbench.ErrNotApplicable) {
				p.Skipped = note(p.Skipped, c, err)
				continue
			} else if err != nil {
				return nil, g.blame(c.Method, err)
			}
			if teacher, ok := c.Teacher(); ok {
				add(teacher)
			}
			if c.Refit {
				first := c
				first.Refit = false
				add(first.Base())
				add(first)
			}
			add(c.Base())
			if c.Control {
				add(withoutControl(c))
			}
			add(c)
		}
	}
	for _, s := range order {
		p.Runs = append(append(p.Runs, bases[s]...), others[s]...)
	}
	if len(p.Runs) == 0 {
		return nil, usage.Errorf("the sweep has no runs:\n  %s", strings.Join(p.Skipped, "\n  "))
	}
	return p, nil
}

// withoutControl returns the run that a control takes its cost from, or any other run itself.
func withoutControl(c curbench.Config) curbench.Config {
	c.Control = false
	return c
}

// giveNets looks at each dataset once, whatever its settings.
func giveNets(ctx context.Context, configs []curbench.Config, options curbench.Options) (err error) {
	nets := map[string]curbench.Config{}
	for i, c := range configs {
		if c.Net != "" {
			continue
		}
		c.Data, _ = data.CutSetting(c.Data)
		chosen, known := nets[stage(c)]
		if !known {
			if chosen, err = configs[i].WithNet(ctx, options); err != nil {
				return err
			}
			nets[stage(c)] = chosen
		}
		configs[i].Net = chosen.Net
		configs[i].Freeze = chosen.Freeze
	}
	return nil
}

func key(c curbench.Config) string { return setup.Key(c) }

// stage is the same for the runs that share their loaded data, and their precision, which holds for a whole process.
func stage(c curbench.Config) string {
	return fmt.Sprintf("%#v", []any{c.Data, c.DataOptions, c.Net, c.Pretrained, c.Freeze, c.Precision})
}

// note adds why a run does not apply, once for all its seeds and settings.
func note(notes []string, c curbench.Config, err error) []string {
	if name, bad := data.ParseName(c.Data); bad == nil {
		c.Data = name.Source.String()
	}
	if text := fmt.Sprintf("%s: %v", c.Data, err); !slices.Contains(notes, text) {
		return append(notes, text)
	}
	return notes
}

// Shard returns part i, from 1, of n. A teacher stays with its students, and a control with its method,
// so that machines that do not share their output folder train each once too.
func (p *Plan) Shard(i, n int) (*Plan, error) {
	if i < 1 || i > n || n > maxRuns {
		return nil, usage.Errorf("a shard is I/N, with I from 1 to N and N at most %d, not %d/%d", maxRuns, i, n)
	}
	families, sizes := make([]string, len(p.Runs)), map[string]int{}
	for j, c := range p.Runs {
		if teacher, ok := c.Teacher(); ok {
			c = teacher
		}
		families[j] = key(withoutControl(c))
		sizes[families[j]]++
	}
	part, loads, shards := &Plan{Skipped: p.Skipped, stored: p.stored}, make([]int, min(n, len(sizes))), map[string]int{}
	for j, family := range families {
		if shards[family] == 0 {
			lightest := slices.Index(loads, slices.Min(loads))
			loads[lightest] += sizes[family]
			shards[family] = lightest + 1
		}
		if shards[family] == i {
			part.Runs = append(part.Runs, p.Runs[j])
		}
	}
	return part, nil
}

// Describe names a run by what sets it apart in a sweep.
func Describe(c curbench.Config) string {
	if setting := setup.SettingOf(c); setting != (data.Setting{}) {
		c.Data += "-" + setting.String()
	}
	parts := []string{c.Data, setup.NetName(c.Net, c.Freeze), c.Method}
	parts = append(parts, setup.Assignments(c)...)
	if c.Control {
		parts = append(parts, "control")
	}
	others := setup.In(c, data.Setting{})
	others.Data, others.Net, others.Method = "", "", ""
	others.Freeze, others.Control = false, false
	others.Seed = 0
	if words := option.Describe(&others); words != "" {
		parts = append(parts, words)
	}
	return fmt.Sprint(strings.Join(parts, " "), " seed ", c.Seed)
}
