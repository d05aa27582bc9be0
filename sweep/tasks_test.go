package sweep

import (
	"encoding/json"
	"reflect"
	"testing"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/data"
)

func TestTasksOfEveryReleaseAreReadWhole(t *testing.T) {
	want := curbench.Config{
		Data: "d", DataOptions: data.Options{MaxTokens: 9}, Noise: 0.25, Imbalance: 2,
		NoiseKind: "pair", ValidLabels: "noisy", Net: "n", Pretrained: "p", Method: "m",
		Params: map[string]any{"myRate": 0.5}, Control: true, Seed: 1<<62 + 1, Epochs: 3,
		BatchSize: 7, LearningRate: 0.125, Schedule: "cosine", Precision: "bf16", Freeze: true,
	}
	const released = `{"Data": "d", "DataOptions": {"max_tokens": 9}, "Noise": 0.25, "Imbalance": 2,
		"NoiseKind": "pair", "ValidLabels": "noisy", "Net": "n", "Pretrained": "p", "Method": "m",
		"Params": {"myRate": 0.5}, "Control": true, "Seed": 4611686018427387905, "Epochs": 3,
		"BatchSize": 7, "LearningRate": 0.125, "Schedule": "cosine", "Precision": "bf16", "Freeze": true}`
	today, err := json.Marshal(taskRun{want})
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{released, string(today)} {
		var got taskRun
		if err := json.Unmarshal([]byte(text), &got); err != nil || !reflect.DeepEqual(got.Config, want) {
			t.Errorf("%s was read as %+v, %v", text, got, err)
		}
	}
}
