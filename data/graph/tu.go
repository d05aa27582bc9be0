package graph

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/archive"
	"github.com/curbench-go/curbench/metric"
)

// maxNodeLabels limits the width of the one-hot node features.
const maxNodeLabels = 4096

func init() {
	registerTU("mutag", "MUTAG", data.Sizes{Train: 150, Valid: 19, Test: 19}, 3371, 7442,
		"c419bdc853c367d2d83da4973c45100954ae15e10f5ae2cddde6ca431f8207f6")
	registerTU("proteins", "PROTEINS", data.Sizes{Train: 890, Valid: 111, Test: 112}, 43471, 162088,
		"2da8de15284b88edabca2888ce5444d62f364ed41159260977088c4e53d4d848")
	registerTU("nci1", "NCI1", data.Sizes{Train: 3288, Valid: 411, Test: 411}, 122747, 265506,
		"10e1458f3bd9224f14e6d7627e74dcfd13e48d376d73935e7bd2900590ef1d82")
}

func registerTU(name, title string, sizes data.Sizes, nodes, edges int, sha256 string) {
	spec := archive.Spec{
		Remote: archive.Remote{URL: "https://www.chrsmrrs.com/graphkerneldatasets/" + title + ".zip", SHA256: sha256},
		Group:  "tu", Folders: []string{title, "TUDataset/" + title}, Marker: title + "_A.txt",
	}
	data.Register(data.Source{
		Name: name, Domain: data.Graph, Metric: metric.Accuracy, Status: data.Official, Sizes: sizes, Classes: 2,
		Read: reader(spec, nodes, edges, func(files *archive.Files) (*data.Dataset, error) { return readTU(files, title) }),
	})
}

// reader opens and reads a dataset, which is partial unless it has the given numbers of nodes and edges.
func reader(spec archive.Spec, nodes, edges int, read func(*archive.Files) (*data.Dataset, error)) func(context.Context, data.Store) (*data.Dataset, error) {
	return func(ctx context.Context, store data.Store) (*data.Dataset, error) {
		files, err := spec.Open(ctx, store)
		if err != nil {
			return nil, err
		}
		defer files.Close()
		d, err := read(files)
		if err != nil {
			return nil, err
		}
		if set := d.Examples.(*Set); len(set.firstEdge)-1 != nodes || len(set.source) != edges {
			d.Status = data.Partial
		}
		return d, nil
	}
}

// readTU reads the TUDataset format, in which graphs and nodes count from 1 through the whole set.
func readTU(files *archive.Files, title string) (*data.Dataset, error) {
	labels, err := readColumn(files, title+"_graph_labels.txt")
	if err != nil {
		return nil, err
	}
	var graphOf, place []int32 // of each node
	sizes := make([]int32, len(labels))
	err = eachRow(files, title+"_graph_indicator.txt", 1, func(row []int32) error {
		g := row[0] - 1
		if g < 0 || int(g) >= len(labels) {
			return fmt.Errorf("graph %d does not exist: the graphs with a label are 1 to %d", row[0], len(labels))
		}
		graphOf, place = append(graphOf, g), append(place, sizes[g])
		sizes[g]++
		return nil
	})
	if err != nil {
		return nil, err
	}
	kinds, width, err := readNodeLabels(files, title+"_node_labels.txt", len(graphOf))
	if err != nil {
		return nil, err
	}
	nodes, edges := make([][]int32, len(labels)), make([][]Edge, len(labels))
	for node, g := range graphOf {
		nodes[g] = append(nodes[g], kinds[node])
	}
	err = eachRow(files, title+"_A.txt", 2, func(row []int32) error {
		for _, node := range row {
			if node < 1 || int(node) > len(graphOf) {
				return fmt.Errorf("the edge ends at node %d, which does not exist: the nodes are 1 to %d", node, len(graphOf))
			}
		}
		from, to := row[0]-1, row[1]-1
		if graphOf[from] != graphOf[to] {
			return fmt.Errorf("the edge joins graph %d to graph %d", graphOf[from]+1, graphOf[to]+1)
		}
		edges[graphOf[to]] = append(edges[graphOf[to]], Edge{From: place[from], To: place[to]})
		return nil
	})
	if err != nil {
		return nil, err
	}

	set := NewSet([]int{width}, nil)
	for g := range labels {
		if err := set.Add(nodes[g], edges[g]); err != nil {
			return nil, fmt.Errorf("%s, graph %d: %w", files.Where(title+"_graph_indicator.txt"), g+1, err)
		}
	}
	d := &data.Dataset{Examples: set, Train: data.Span(0, len(labels)), ID: func(row int) string { return strconv.Itoa(row + 1) }}
	classes := slices.Compact(slices.Sorted(slices.Values(labels)))
	for _, class := range classes {
		d.Classes = append(d.Classes, strconv.Itoa(int(class)))
	}
	for _, label := range labels {
		class, _ := slices.BinarySearch(classes, label)
		d.Labels = append(d.Labels, class)
	}
	return d, nil
}

// readNodeLabels counts the labels from the smallest, as PyG does, and returns how many there can be.
func readNodeLabels(files *archive.Files, name string, nodes int) (kinds []int32, width int, err error) {
	if kinds, err = readColumn(files, name); err != nil {
		return nil, 0, err
	}
	if len(kinds) != nodes || nodes == 0 {
		return nil, 0, mismatch(files, name, len(kinds), nodes, "nodes")
	}
	least := slices.Min(kinds)
	if width = int(slices.Max(kinds)) - int(least) + 1; width > maxNodeLabels {
		return nil, 0, fmt.Errorf("%s: the labels span %d values, and the limit is %d", files.Where(name), width, maxNodeLabels)
	}
	for i := range kinds {
		kinds[i] -= least
	}
	return kinds, width, nil
}
