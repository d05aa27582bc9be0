package graph

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
	"github.com/curbench-go/curbench/tensor"
)

// tu names files by their title and ending. A "|" in them ends a line.
func tu(title string, parts map[string]string) map[string]string {
	files := map[string]string{}
	for ending, content := range parts {
		files[title+"_"+ending+".txt"] = strings.ReplaceAll(content, "|", "\n") + "\n"
	}
	return files
}

// pathAndPair has a graph of three nodes and one of two.
func pathAndPair(edges, nodeLabels string) map[string]string {
	parts := map[string]string{"A": edges, "graph_indicator": "1|1|1|2|2", "graph_labels": "0|1"}
	if nodeLabels != "" {
		parts["node_labels"] = nodeLabels
	}
	return tu("X", parts)
}

const (
	bothWays = "1,2|2,1|2,3|3,2|4,5|5,4"
	oneWay   = "1,2|3,2|3,3|5,4|5,4" // with a loop and a repeat
	mixed    = "1,2|2,1|2,3|4,5"
)

func load(t *testing.T, files map[string]string) *data.Dataset {
	t.Helper()
	d, err := testenv.LoadPath(t, testenv.Folder(t, files), data.Options{})
	testenv.Must(t, err)
	return d
}

func formOf(t *testing.T, d *data.Dataset) []byte {
	saved, err := json.Marshal(d.Examples.(*Set).Form())
	testenv.Must(t, err)
	return saved
}

func toPredict(t *testing.T, saved []byte, files map[string]string) (*data.Dataset, error) {
	t.Helper()
	d, err := data.Read(t.Context(), data.Graph, data.Request{Path: testenv.Folder(t, files), Form: saved})
	testenv.Must(t, err)
	d.Examples, err = d.Examples.(*Set).Conform(saved)
	return d, err
}

func TestEdgesListedOnce(t *testing.T) {
	for _, nodeLabels := range []string{"0|1|0|1|1", ""} {
		both, once := load(t, pathAndPair(bothWays, nodeLabels)), load(t, pathAndPair(oneWay, nodeLabels))
		if once.Hash() != both.Hash() || !strings.Contains(once.Summary(), "both ways") {
			t.Errorf("the edges lead from %v: %s", once.Examples.(*Set).source, once.Summary())
		}
		if strings.Contains(both.Summary(), "reverse") {
			t.Error(both.Summary())
		}
	}
	directed := load(t, pathAndPair(mixed, ""))
	if len(directed.Examples.(*Set).source) != 4 || !strings.Contains(directed.Summary(), "2 of the 4 edges") {
		t.Error(directed.Summary())
	}
}

func TestPredictKeepsTheTrainedDirections(t *testing.T) {
	for saved, want := range map[string]struct{ edges, warnings int }{
		string(formOf(t, load(t, pathAndPair(oneWay, "")))):   {6, 0},
		string(formOf(t, load(t, pathAndPair(bothWays, "")))): {6, 0},
		string(formOf(t, load(t, pathAndPair(mixed, "")))):    {3, 1},
		`{"node_kinds": [3], "degrees": true}`:                {3, 1}, // an old run's
	} {
		d, err := toPredict(t, []byte(saved), pathAndPair(oneWay, ""))
		testenv.Must(t, err)
		if edges := len(d.Examples.(*Set).source); edges != want.edges || len(d.Warnings) != want.warnings {
			t.Errorf("%s gets %d edges, and the warnings %q", saved, edges, d.Warnings)
		}
	}
}

// Fingerprint has a label for each of 2,800 graphs, of which many have no node, and no node labels.
func TestGraphsWithoutNodesAsInFingerprint(t *testing.T) {
	files := tu("Fingerprint/Fingerprint", map[string]string{
		"A": "1, 2|2, 1|4, 5|5, 4", "graph_indicator": "2|2|3|6|6", "graph_labels": "14|4|0|4|2|4|0",
		"node_attributes": strings.Repeat("12.5, 7.0|", 5), "edge_attributes": strings.Repeat("0.1, -0.3|", 4),
	})
	dir := testenv.Folder(t, map[string]string{"Fingerprint.zip": testenv.Zip(t, files)})
	d, err := testenv.Load(t, "fingerprint", dir)
	testenv.Must(t, err)
	const warning = "skipped 4 graphs without nodes (first: graph 1)"
	if got := fmt.Sprint(d.Classes, d.Labels, d.RowID(0), d.RowID(2)); got != "[0 4] [1 0 1]26" ||
		!slices.Contains(d.Warnings, warning) {
		t.Errorf("%s: %s", got, d.Summary())
	}

	p, err := toPredict(t, formOf(t, d), tu("X", map[string]string{"A": "", "graph_indicator": "2000000000|1"}))
	testenv.Must(t, err)
	if p.Examples.Len() != 2 || p.RowID(1) != "2000000000" || !strings.Contains(fmt.Sprint(p.Warnings), "graph 2)") {
		t.Errorf("predict reads %d graphs, and warns %q", p.Examples.Len(), p.Warnings)
	}
}

// COLORS-3 has no file of labels. A graph's attribute counts its green nodes, and a node's are
// whether it is green and four bits of colour. Its makers' script lists each edge once.
func TestClassesInAttributesAsInColors3(t *testing.T) {
	parts := map[string]string{
		"A": "1, 2|2, 3|4, 5", "graph_indicator": "1|1|1|2|2", "graph_attributes": "2|0",
		"node_attributes": "1, 0, 1, 0, 0|0, 1, 0, 0, 0|1, 0, 1, 0, 0|0, 0, 0, 1, 0|0, 1, 0, 1, 1",
	}
	archive := testenv.Zip(t, tu("COLORS-3/COLORS-3", parts))
	d, err := testenv.Load(t, "colors-3", testenv.Folder(t, map[string]string{"COLORS-3.zip": archive}))
	testenv.Must(t, err)
	set := d.Examples.(*Set)
	got := fmt.Sprint(d.Classes, d.Labels, set.nodes[:8], len(set.source))
	if got != "[0 2] [1 0] [0 1 0 0 1 0 0 0] 6" {
		t.Errorf("%s: %s", got, d.Summary())
	}

	parts["graph_attributes"] = "2|0.83"
	_, err = testenv.LoadPath(t, testenv.Folder(t, tu("ZINC", parts)), data.Options{})
	testenv.WantError(t, err, "ZINC_graph_attributes.txt, line 2", "regression")
}

func TestEachLabelColumnIsOneHot(t *testing.T) {
	d := load(t, pathAndPair(bothWays, "0, 5|1, 7|0, 6|1, 5|1.000000e+00, 7.0"))
	set := d.Examples.(*Set)
	batch := set.Inputs(false, nil).NewBatch().(*Batch)
	batch.Load([]int{1, 0}, data.View{})
	want := []float32{
		0, 1, 1, 0, 0,
		0, 1, 0, 0, 1,
		1, 0, 1, 0, 0,
		0, 1, 0, 0, 1,
		1, 0, 0, 1, 0,
	}
	got := batch.Input(testenv.Device(t, 1).NewTape(tensor.Mode{})).Values()
	if !slices.Equal(got, want) || set.InputWidth() != 5 {
		t.Errorf("the features are %v, and %d wide", got, set.InputWidth())
	}
	if NewSet([]int{2, 3}, nil).InputWidth() != 0 {
		t.Error("a set that is made in memory no longer gets OGB's nets")
	}

	p, err := toPredict(t, formOf(t, d), pathAndPair(bothWays, "1,6|1,6|1,7|1,7|1,6"))
	testenv.Must(t, err)
	if got := p.Examples.(*Set); !slices.Equal(got.nodes, []int32{1, 1, 1, 1, 1, 2, 1, 2, 1, 1}) || got.InputWidth() != 5 {
		t.Errorf("predict reads %v", got.nodes)
	}
	_, err = toPredict(t, formOf(t, d), pathAndPair(bothWays, "1,6|1,6|1,8|1,7|1,6"))
	testenv.WantError(t, err, "label 8 in column 2", "5 to 7")
	_, err = toPredict(t, formOf(t, d), pathAndPair(bothWays, "1|1|1|1|1"))
	testenv.WantError(t, err, "2 labels for each node")
}
