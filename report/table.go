package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/compare"
	"github.com/curbench-go/curbench/internal/setup"
	"github.com/curbench-go/curbench/internal/store"
	"github.com/curbench-go/curbench/metric"
)

// Table is the methods that ran on the same data, with the same net and recipe.
type Table struct {
	Data    string `json:"data"`
	Dataset string `json:"dataset"`
	Setting string `json:"setting"`
	Net     string `json:"net"`
	// Variant says how it differs from the others on the same data and net, if there are any.
	Variant    string        `json:"variant"`
	Metric     metric.Metric `json:"metric"`
	DataStatus data.Status   `json:"data_status"`
	Rows       []*Row        `json:"rows"`
	// Best and BestPrivileged name the rows that gain most on the validation set.
	Best           string `json:"best"`
	BestPrivileged string `json:"best_privileged"`
	// Task is its short name on a Board, if it is on one.
	Task string `json:"-"`

	shared  store.Record // what its runs have in common
	setting data.Setting
	test    compare.Looks
	// rates is 0 unless each row has the best of so many learning rates.
	rates int
}

func rowsOf(tables []*Table) []*Row {
	return slices.Concat(mapped(tables, func(t *Table) []*Row { return t.Rows })...)
}

func (t *Table) title() string {
	if t.Variant != "" {
		return fmt.Sprintf("%s, %s (%s)", t.Data, t.Net, t.Variant)
	}
	return t.Data + ", " + t.Net
}

// Row returns the row with a label, or nil.
func (t *Table) Row(label string) *Row {
	if i := slices.IndexFunc(t.Rows, func(r *Row) bool { return r.Label == label }); i >= 0 {
		return t.Rows[i]
	}
	return nil
}

// shared leaves of a record what a method and its base must agree on.
func shared(r store.Record) store.Record {
	r.Method, r.MethodRevision, r.Params, r.Seed = "", 0, nil, 0
	hashes := map[string]string{}
	for _, key := range []string{"data", store.Labels, "pretrained"} {
		hashes[key] = shortHash(r.Hashes[key])
	}
	if words := r.Hashes[store.Words]; words != "" {
		hashes[store.Words] = shortHash(words)
	}
	r.Hashes = hashes
	return r
}

// shortHash is as much of a hash as a file of scores keeps, and so as much as is compared.
func shortHash(hash string) string { return fmt.Sprintf("%.12s", hash) }

// config is the same for runs that differ by their seed alone.
func config(r *run) string { return withoutSeed(r.record).Hash() }

func withoutSeed(record store.Record) store.Record {
	record.Seed = 0
	hashes := map[string]string{}
	for key, hash := range record.Hashes {
		hashes[key] = shortHash(hash)
	}
	delete(hashes, "teacher") // it follows from the rest, and the seed
	record.Hashes = hashes
	return record
}

func tabulate(runs []*run, options Options) (tables []*Table) {
	joinDraws(runs)
	slices.SortStableFunc(runs, func(a, b *run) int { return cmp.Compare(a.Seed, b.Seed) })
	for _, runs := range groups(runs, func(r *run) string { return shared(r.record).Hash() }) {
		first := runs[0]
		t := &Table{
			Data:       first.Data,
			Net:        first.Net,
			Metric:     first.Metric,
			DataStatus: first.DataStatus,
			shared:     shared(first.record),
		}
		if first.record.Freeze {
			t.Variant = "frozen"
		}
		t.Dataset, t.setting = data.CutSetting(t.Data)
		t.Setting = t.setting.String()
		if answers := setup.DescribeAnswers(t.shared.Reviews, t.shared.ReviewBy); answers != "" {
			t.Setting += ", " + answers
			t.addVariant(answers)
		}
		for _, runs := range groups(runs, config) {
			t.Rows = append(t.Rows, newRow(runs))
		}
		t.label()
		t.judge(options)
		t.addPaper()
		tables = append(tables, t)
	}
	slices.SortFunc(tables, func(a, b *Table) int {
		return cmp.Or(cmp.Compare(a.Dataset, b.Dataset), cmp.Compare(a.Net, b.Net), compareSettings(a, b),
			cmp.Compare(a.shared.Epochs, b.shared.Epochs), cmp.Compare(a.shared.LearningRate, b.shared.LearningRate), cmp.Compare(a.shared.Hash(), b.shared.Hash()))
	})
	for _, alike := range groups(tables, func(t *Table) [2]string { return [2]string{t.Dataset, t.Net} }) {
		nameVariants(alike)
	}
	for _, twins := range groups(tables, (*Table).title) {
		for _, t := range twins {
			if labels := t.shared.Hashes[store.Labels]; labels != "" && len(twins) > 1 {
				t.addVariant(fmt.Sprintf("labels %.6s", labels))
			}
		}
	}
	return tables
}

func compareSettings(a, b *Table) int {
	return cmp.Or(
		cmp.Compare(a.setting.Imbalance, b.setting.Imbalance),
		cmp.Compare(a.setting.NoiseKind, b.setting.NoiseKind),
		cmp.Compare(noiseSeries(a.setting), noiseSeries(b.setting)),
		cmp.Compare(a.setting.Noise, b.setting.Noise),
		cmp.Compare(a.shared.ReviewBy, b.shared.ReviewBy),
		cmp.Compare(a.shared.Reviews, b.shared.Reviews),
	)
}

// noiseSeries is the same for the settings that differ by their rate of noise alone.
func noiseSeries(s data.Setting) string {
	if s.NoisyValid {
		return strings.TrimSpace(s.NoiseKind+" noise") + ", noisy validation"
	}
	return strings.TrimSpace(s.NoiseKind + " noise")
}

// nameVariants names each table by what is not the same in all.
func nameVariants(tables []*Table) {
	if len(tables) == 1 {
		return
	}
	traits := mapped(tables, func(t *Table) []string { return traitsOf(t.shared) })
	for j := range traits[0] {
		if slices.ContainsFunc(traits, func(other []string) bool { return other[j] != traits[0][j] }) {
			for i, t := range tables {
				t.addVariant(traits[i][j])
			}
		}
	}
}

func (t *Table) addVariant(words string) { t.Variant = strings.Trim(t.Variant+", "+words, ", ") }

// traitsOf gives in words all that can differ between tables on one dataset with one net.
func traitsOf(r store.Record) []string {
	files := []string{
		fmt.Sprint("net revision ", r.NetRevision),
		strings.TrimSpace(fmt.Sprintf("data %.6s %s", r.Hashes["data"], r.DataOptions)),
		fmt.Sprintf("%s %.6s", cmp.Or(r.Pretrained, "pretrained"), r.Hashes["pretrained"]),
	}
	words := ""
	if r.Hashes[store.Words] != "" {
		words = "with words"
	}
	r.Pretrained = "" // it is named with its hash
	r.Freeze = false  // every title says so, and names the answers
	return slices.Concat(recipeWords(setup.WithoutAnswers(r.Config)), files, []string{words})
}

// baseOf returns the row to pair with, or nil. Where the net has no revision, both must come from
// the same program.
func (t *Table) baseOf(r *Row) (base *Row) {
	program := func(r *Row) string { return shortHash(r.runs[0].record.Hashes[store.Executable]) }
	for _, b := range t.Rows {
		record := b.runs[0].record
		sameProgram := program(b) == "" || program(b) == program(r)
		if b.Method != "base" || !sameProgram {
			continue
		}
		if base == nil || record.MethodRevision > base.runs[0].record.MethodRevision {
			base = b
		}
	}
	return base
}
