package curbench_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/curbench-go/curbench"
)

// The paper's Figure 3: self-paced learning with all its parameters spelled out, and the evaluation of
// the best weights. Generated data stands in for CIFAR-10, so that it runs offline.
func Example() {
	out, _ := os.MkdirTemp("", "runs")
	defer func() { _ = os.RemoveAll(out) }()

	ctx, options := context.Background(), curbench.Options{Out: out}
	result, err := curbench.Run(ctx, curbench.Config{
		Data: "motifs", Net: "gcn", Epochs: 20, Seed: 42,
		Method: "spl", Params: map[string]any{"start_rate": 0.0, "grow_epochs": 10, "grow_fn": "linear", "weight_fn": "hard"},
	}, options)
	if err != nil {
		log.Panic(err)
	}
	again, err := curbench.Evaluate(ctx, result.Dir, options)
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(result.ExamplesSeen, "examples seen")
	fmt.Println("far above chance:", result.Test > 0.6)
	fmt.Println("the same when scored again:", again.Test == result.Test)
	// Output:
	// 24800 examples seen
	// far above chance: true
	// the same when scored again: true
}
