package model_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/data/graph"
	"github.com/curbench-go/curbench/data/tabular"
	"github.com/curbench-go/curbench/data/text"
	"github.com/curbench-go/curbench/data/vision"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
	"github.com/curbench-go/curbench/internal/testkit/testnet"
	"github.com/curbench-go/curbench/model"
)

// fullSize returns a folder with the sizes of the paper's checkpoint, which are the defaults of its config.
func fullSize(t *testing.T, net string) string {
	dir := testnet.Checkpoint(t, net)
	testenv.Must(t, os.WriteFile(filepath.Join(dir, "config.json"), fmt.Appendf(nil, `{"model_type": %q}`, net), 0o666))
	testenv.Must(t, os.WriteFile(filepath.Join(dir, "vocab.txt"), []byte(strings.Repeat("x\n", 30519)+"[UNK]\n[CLS]\n[SEP]\n"), 0o666))
	return dir
}

func TestParameterCounts(t *testing.T) {
	shapes := map[string]struct {
		examples data.Examples
		classes  int
		counts   map[string]int
	}{
		"cifar10":      {&vision.Set{Side: 32}, 10, map[string]int{"lenet": 62_006, "resnet18": 11_173_962, "vit": 9_523_722}},
		"tinyimagenet": {&vision.Set{Side: 64}, 200, map[string]int{"lenet": 78_156, "resnet18": 11_271_432, "vit": 9_694_920}},
		"rte":          {&text.Set{}, 2, map[string]int{"lstm": 10_387_706, "bert": 109_483_778, "gpt2": 124_441_344}},
		"nci1":         {graph.NewSet([]int{37}, nil), 2, map[string]int{"gcn": 10_882, "gat": 143_362, "gin": 12_162}},
		"100 inputs":   {tabular.NewSet(nil, 100), 2, map[string]int{"mlp": 92_162, "tabmlp": 145_154, "linear": 202}},
		"molhiv": {
			graph.NewSet([]int{119, 5, 12, 12, 10, 6, 6, 2, 2}, []int{5, 6, 2}), 2,
			map[string]int{"gcn": 528_302, "gat": 529_802, "gin": 1_885_807},
		},
	}
	dev := testenv.Device(t, 1)
	for dataset, shape := range shapes {
		for name, want := range shape.counts {
			spec, err := model.Lookup(name)
			testenv.Must(t, err)
			task := model.Task{Dataset: &data.Dataset{Examples: shape.examples}}
			if spec.Domain == data.Text {
				task.Pretrained = fullSize(t, name)
			}
			plan, err := spec.Plan(t.Context(), task)
			testenv.Must(t, err)
			plan.Weights = nil
			net, err := plan.Build(dev, shape.classes, 0)
			testenv.Must(t, err)
			if net.Size() != want || spec.CountedOn == dataset && spec.Parameters != want {
				t.Errorf("%s on %s has %d parameters and lists %d, want %d", name, dataset, net.Size(), spec.Parameters, want)
			}
			net.Free()
		}
	}
}
