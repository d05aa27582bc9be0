package cli_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
)

// Only the second label of a graph's nodes tells its class.
func TestEachGraphNetLearnsFromTwoLabelColumns(t *testing.T) {
	files := map[string]string{}
	for g := range 60 {
		files["TWO_A.txt"] += fmt.Sprintf("%d, %d\n", 2*g+1, 2*g+2)
		files["TWO_graph_indicator.txt"] += strings.Repeat(fmt.Sprintln(g+1), 2)
		files["TWO_node_labels.txt"] += strings.Repeat(fmt.Sprintf("%d, %d\n", g%3, 5+g%2), 2)
		files["TWO_graph_labels.txt"] += fmt.Sprintln(g % 2)
	}
	dir, options := testenv.Folder(t, files), curbench.Options{Out: t.TempDir()}
	for _, net := range []string{"gcn", "gat", "gin"} {
		result, err := curbench.Run(t.Context(), curbench.Config{Data: dir, Net: net, Epochs: 10, BatchSize: 8}, options)
		testenv.Must(t, err)
		p, err := curbench.PredictFiles(t.Context(), result.Dir, dir, data.Options{}, options)
		testenv.Must(t, err)
		for g, label := range p.Labels {
			if label != g%2 {
				t.Fatalf("%s predicts %v", net, p.Labels)
			}
		}
		if net == "gcn" && result.Parameters != (3+2+1)*64+2*65*64+65*2 {
			t.Errorf("%d parameters are not those of TUDataset's GCN on 5 inputs", result.Parameters)
		}
	}
}
