package model

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/fetch/hub"
	"github.com/curbench-go/curbench/internal/message/usage"
)

// hubRevision is the Revision of all nets that are named by their pretrained model.
const hubRevision = 1

// An architecture is a kind of pretrained model.
type architecture struct {
	// name is the model_type in config.json, or in timm's the architecture.
	name   string
	domain data.Domain
	// models are known to work. Users may leave out the part before the slash.
	models []string
	// plan finds the model in Task.Pretrained.
	plan func(context.Context, Task) (*Plan, error)
	// export returns the Python that uses the folder.
	export func(*export) (exportUse, error)
}

// architectures is a function, since the plans' errors list it.
func architectures() []architecture {
	return []architecture{
		{
			name:   "bert",
			domain: data.Text,
			models: []string{hub.English, hub.Multilingual, bertCheckpoint},
			plan:   planBERT,
			export: textExporter("Bert", "bert", "classifier"),
		},
		{
			name:   "distilbert",
			domain: data.Text,
			models: []string{"distilbert/distilbert-base-uncased"},
			plan:   planDistilBERT,
			export: textExporter("DistilBert", "distilbert", "classifier"),
		},
		{
			name:   "roberta",
			domain: data.Text,
			models: []string{"FacebookAI/roberta-base"},
			plan:   robertaPlanner("roberta"),
			export: textExporter("Roberta", "roberta", "classifier.out_proj"),
		},
		{
			name:   "xlm-roberta",
			domain: data.Text,
			models: []string{"FacebookAI/xlm-roberta-base"},
			plan:   robertaPlanner("xlm-roberta"),
			export: textExporter("XLMRoberta", "roberta", "classifier.out_proj"),
		},
		{
			name:   "gpt2",
			domain: data.Text,
			models: []string{"distilbert/distilgpt2", gpt2Checkpoint},
			plan:   planGPT2,
			export: textExporter("GPT2", "transformer", "score"),
		},
		{
			name:   "resnet18",
			domain: data.Vision,
			models: []string{"timm/resnet18.a1_in1k"},
			plan:   timmResNetPlanner(false, 2, 2, 2, 2),
			export: exportTimm,
		},
		{name: "resnet34", domain: data.Vision, plan: timmResNetPlanner(false, 3, 4, 6, 3), export: exportTimm},
		{
			name:   "resnet50",
			domain: data.Vision,
			models: []string{"timm/resnet50.a1_in1k"},
			plan:   timmResNetPlanner(true, 3, 4, 6, 3),
			export: exportTimm,
		},
		{name: "resnet101", domain: data.Vision, plan: timmResNetPlanner(true, 3, 4, 23, 3), export: exportTimm},
		{name: "resnet152", domain: data.Vision, plan: timmResNetPlanner(true, 3, 8, 36, 3), export: exportTimm},
		{
			name:   "dinov2",
			domain: data.Vision,
			models: []string{"facebook/dinov2-small"},
			plan:   planDINOv2,
			export: exportDINOv2,
		},
	}
}

// Find is Lookup that also takes a pretrained model: its name on Hugging Face, or its folder. Nothing
// is read before its Plan is called, so its Domain is empty
// unless the model is one of Models.
func Find(name string) (*Spec, error) {
	spec, err := Lookup(name)
	if err == nil {
		return spec, nil
	}
	if info, missing := os.Stat(name); missing == nil && info.IsDir() {
		folder := filepath.ToSlash(filepath.Clean(name))
		if filepath.IsLocal(name) || !strings.Contains(folder, "/") {
			folder = "./" + folder
		}
		return hubSpec(folder, ""), nil
	}
	for _, known := range Models() {
		if strings.EqualFold(name, known.Name) || strings.EqualFold(name, path.Base(known.Name)) {
			return known, nil
		}
	}
	if strings.Contains(name, "/") {
		return hubSpec(name, ""), nil
	}
	return nil, fmt.Errorf("%w, or a pretrained model's folder or name, such as %s", err, hub.English)
}

// Models lists the pretrained models that are known to work, by architecture.
func Models() (specs []*Spec) {
	for _, a := range architectures() {
		for _, name := range a.models {
			spec := hubSpec(name, a.domain)
			spec.Mechanism = a.name
			specs = append(specs, spec)
		}
	}
	return specs
}

func hubSpec(name string, domain data.Domain) *Spec {
	return &Spec{
		Name:       name,
		Domain:     domain,
		Revision:   hubRevision,
		Pretrained: name,
		ByModel:    true,
		Plan: func(ctx context.Context, task Task) (*Plan, error) {
			task.Pretrained = cmp.Or(task.Pretrained, name)
			task.byModel = true
			return planByConfig(ctx, task)
		},
	}
}

// OfRun returns the spec with which a finished frozen run finds its pretrained model again.
func (s *Spec) OfRun() *Spec {
	stored := *s
	stored.Plan = func(ctx context.Context, task Task) (*Plan, error) {
		task.OfRun = true
		return s.Plan(ctx, task)
	}
	return &stored
}

func planByConfig(ctx context.Context, task Task) (*Plan, error) {
	domain := task.Dataset.Examples.Domain()
	a, err := architectureOf(ctx, task.Pretrained, task.Store)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err == nil && a.domain != domain {
		err = usage.Errorf("%s reads %s data, not %s", task.Pretrained, a.domain, domain)
	}
	if err != nil {
		return nil, errors.Join(err, errors.New(workingModels(domain)))
	}
	return a.plan(ctx, task)
}

func architectureOf(ctx context.Context, name string, store data.Store) (architecture, error) {
	source, err := hub.Open(ctx, name, store)
	if err != nil {
		return architecture{}, err
	}
	content, err := source.Read("config.json")
	if err != nil {
		return architecture{}, err
	}
	return architectureIn(content, source.Where("config.json"))
}

// architectureIn takes the content of a config.json, and where it lies.
func architectureIn(content []byte, where string) (architecture, error) {
	var config struct {
		Type string `json:"model_type"`
		Timm string `json:"architecture"`
	}
	if err := json.Unmarshal(content, &config); err != nil {
		return architecture{}, fmt.Errorf("%s is damaged: %w", where, err)
	}
	kind := cmp.Or(config.Timm, config.Type)
	all := architectures()
	i := slices.IndexFunc(all, func(a architecture) bool { return a.name == kind })
	if i < 0 {
		return architecture{}, usage.Errorf("%s: the architecture %q is not implemented", where, kind)
	}
	return all[i], nil
}

func workingModels(domain data.Domain) string {
	text := "these architectures work, each with such models as:"
	for _, a := range architectures() {
		if a.domain == domain && len(a.models) > 0 {
			text += fmt.Sprintf("\n  %-12s %s", a.name, strings.Join(a.models, ", "))
		}
	}
	return text
}
