package curbench_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/data/text"
	"github.com/curbench-go/curbench/internal/disk/atomicfile"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
	"github.com/curbench-go/curbench/internal/testkit/testnet"
	"github.com/curbench-go/curbench/internal/weights"
	"github.com/curbench-go/curbench/model"
)

func put(t *testing.T, content string, path ...string) {
	testenv.Must(t, os.MkdirAll(filepath.Dir(filepath.Join(path...)), 0o777))
	testenv.Must(t, os.WriteFile(filepath.Join(path...), []byte(content), 0o666))
}

// planOffline fits a model, frozen, as a new run would or as a finished one.
func planOffline(t *testing.T, name string, finished bool) error {
	spec, err := model.Find(name)
	testenv.Must(t, err)
	if finished {
		spec = spec.OfRun()
	}
	d := &data.Dataset{Examples: &text.Set{}}
	_, err = spec.Plan(t.Context(), model.Task{Dataset: d, Store: data.Store{Offline: true}, Frozen: true})
	return err
}

func TestAFileThatWasNeverFetchedIsNotTakenForAbsent(t *testing.T) {
	commit := strings.Repeat("a", 40)
	// cache holds a plain BERT under a name, and knows of all that it lacks but modules.json.
	cache := func(name string) string {
		t.Setenv("HF_HUB_CACHE", t.TempDir())
		dir := filepath.Join(os.Getenv("HF_HUB_CACHE"), "models--"+strings.ReplaceAll(name, "/", "--"))
		put(t, commit, dir, "refs", "main")
		testenv.Must(t, os.CopyFS(filepath.Join(dir, "snapshots", commit), os.DirFS(testnet.Checkpoint(t, "bert"))))
		for _, file := range []string{"tokenizer", "tokenizer_config", "special_tokens_map", "added_tokens"} {
			put(t, "", dir, ".no_exist", commit, file+".json")
		}
		return dir
	}
	const miniLM, plain, other = "sentence-transformers/all-MiniLM-L6-v2", "google-bert/bert-base-uncased", "team/net"
	cache(miniLM)
	testenv.WantError(t, planOffline(t, miniLM, false), "modules.json is not in", "does not tell whether")
	testenv.Must(t, planOffline(t, miniLM, true))
	cache(plain)
	testenv.Must(t, planOffline(t, plain, false))

	dir := cache(other)
	testenv.WantError(t, planOffline(t, other, false), "modules.json is not in")
	put(t, `{"format_version": 1, "files": {"modules.json": {}}}`, dir, "trees", commit+".json")
	testenv.WantError(t, planOffline(t, other, false), "modules.json is not in")
	put(t, `{"format_version": 1, "files": {"config.json": {}}}`, dir, "trees", commit+".json")
	testenv.Must(t, planOffline(t, other, false))
	put(t, "", cache(other), ".no_exist", commit, "modules.json")
	testenv.Must(t, planOffline(t, other, false))
}

func TestPromptsAndDecodersAreRefusedByName(t *testing.T) {
	const file, prompts = "config_sentence_transformers.json", `{"prompts": {"query": "query: ", "document": ""}, `
	dir := testnet.Checkpoint(t, "sentence")
	for _, harmless := range []string{`null`, `"document"`} {
		put(t, prompts+`"default_prompt_name": `+harmless+`}`, dir, file)
		testenv.Must(t, planOffline(t, dir, false))
	}
	put(t, prompts+`"default_prompt_name": "query"}`, dir, file)
	testenv.WantError(t, planOffline(t, dir, false), "default_prompt_name", `"query: "`)
	testenv.Must(t, planOffline(t, dir, true))

	for _, name := range []string{"bert", "roberta"} {
		dir := testnet.Checkpoint(t, name)
		put(t, strings.Replace(testenv.Read(t, dir, "config.json"), "{", `{"is_decoder": true, `, 1), dir, "config.json")
		testenv.WantError(t, planOffline(t, dir, false), "is_decoder")
		testenv.Must(t, planOffline(t, dir, true))
	}
}

func TestShardsTrainAsTheWholeFileDoes(t *testing.T) {
	dir := testnet.Checkpoint(t, "bert")
	config := curbench.Config{Data: lettersTable(t, 20), Net: dir, Epochs: 1}
	options := curbench.Options{Out: t.TempDir(), Threads: 1}
	want, err := curbench.Run(t.Context(), config, options)
	testenv.Must(t, err)

	whole, err := weights.Read(filepath.Join(dir, "model.safetensors"))
	testenv.Must(t, err)
	testenv.Must(t, os.Remove(filepath.Join(dir, "model.safetensors")))
	shards := map[string]string{}
	shard := func(name string) {
		file := weights.File{Arrays: map[string]weights.Array{name: whole.Arrays[name]}}
		testenv.Must(t, atomicfile.Write(filepath.Join(dir, shards[name]), file.Write))
	}
	names := slices.Sorted(maps.Keys(whole.Arrays))
	for i, name := range names {
		shards[name] = fmt.Sprintf("model-%05d.safetensors", i)
		shard(name)
	}
	index, _ := json.Marshal(map[string]any{"weight_map": shards})
	put(t, string(index), dir, "model.safetensors.index.json")
	got, err := curbench.Run(t.Context(), config, options)
	testenv.Must(t, err)
	if got.Stored || testenv.Read(t, got.Dir, "best.safetensors") != testenv.Read(t, want.Dir, "best.safetensors") {
		t.Error("the shards gave other weights")
	}

	last := names[len(names)-1]
	whole.Arrays[last].Values[0]++
	shard(last)
	if changed, err := curbench.Locate(t.Context(), config, options); err != nil || changed == got.Dir {
		t.Errorf("a changed shard left the run the same: %v", err)
	}
}
