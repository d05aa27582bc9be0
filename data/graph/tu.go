package graph

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/reader/userfiles"
)

// A TUDataset's files are named by its title and these endings.
const (
	edgesFile           = "_A.txt"
	indicatorFile       = "_graph_indicator.txt"
	graphLabelsFile     = "_graph_labels.txt"
	graphAttributesFile = "_graph_attributes.txt"
	nodeLabelsFile      = "_node_labels.txt"
	nodeAttributesFile  = "_node_attributes.txt"
)

// tuReader reads the TUDataset format, in which graphs and nodes count from 1 through the whole set.
type tuReader struct {
	reader
	title string

	labelsFile string
	labels     []int32 // by a graph's number less 1
	graphs     map[int32]*tuGraph
	nodes      []tuNode
}

type tuGraph struct {
	number   int32
	size     int32
	features []int32
	edges    []Edge
	// attributes are those of one node after another.
	attributes []float32
}

type tuNode struct {
	graph *tuGraph
	place int32 // within it
}

func (r *tuReader) read() (*data.Dataset, error) {
	r.graphs = map[int32]*tuGraph{}
	if userfiles.NeedsLabels(r.request) {
		if err := r.readGraphLabels(); err != nil {
			return nil, err
		}
	}
	if err := r.readNodes(); err != nil {
		return nil, err
	}
	set, err := r.readFeatures()
	if err != nil {
		return nil, err
	}
	if err := r.readEdges(); err != nil {
		return nil, err
	}
	numbers := slices.Sorted(maps.Keys(r.graphs))
	for _, number := range numbers {
		if err := set.Add(r.graphs[number].features, r.graphs[number].edges); err != nil {
			return nil, fmt.Errorf("%s, graph %d: %w", r.Where(r.title+indicatorFile), number, err)
		}
	}
	r.settleDirections(set)
	if set.degrees {
		set.labelByDegree()
	}
	if r.wantsAttributes() {
		if err := r.addAttributes(set, numbers); err != nil {
			return nil, err
		}
	}
	r.countEmpty(numbers)

	var labels []string
	if r.labels != nil {
		for _, number := range numbers {
			labels = append(labels, strconv.Itoa(int(r.labels[number-1])))
		}
	}
	d, err := r.dataset(set, labels, r.labelsFile)
	if err != nil {
		return nil, err
	}
	d.ID = func(row int) string { return strconv.Itoa(int(numbers[row])) }
	if r.request.Path != "" {
		d.Origin = &tuFiles{r.request.Path, r.labelsFile, len(r.labels), numbers}
	}
	return r.finish(d), nil
}

// readGraphLabels falls back on the graphs' attributes, where COLORS-3 keeps its classes.
func (r *tuReader) readGraphLabels() error {
	r.labelsFile = r.title + graphLabelsFile
	standIn := !r.Has(r.labelsFile) && r.Has(r.title+graphAttributesFile)
	if standIn {
		r.labelsFile = r.title + graphAttributesFile
		r.note("the graphs have no labels, so their attributes are the classes")
	}
	labels, err := r.readMatrix(r.labelsFile, 1)
	r.labels = labels.values
	if err != nil && standIn {
		return fmt.Errorf("%w; without %s each graph's attribute must be its class, "+
			"since regression is not supported", err, r.title+graphLabelsFile)
	}
	return err
}

func (r *tuReader) readNodes() error {
	err := r.eachRow(r.title+indicatorFile, 1, func(row []int32) error {
		number := row[0]
		if number < 1 {
			return fmt.Errorf("graph %d does not exist: graphs count from 1", number)
		}
		if userfiles.NeedsLabels(r.request) && int(number) > len(r.labels) {
			return fmt.Errorf("graph %d does not exist: the graphs with a label are 1 to %d",
				number, len(r.labels))
		}
		g := r.graphs[number]
		if g == nil {
			g = &tuGraph{number: number}
			r.graphs[number] = g
		}
		r.nodes = append(r.nodes, tuNode{g, g.size})
		g.size++
		return nil
	})
	if err == nil && len(r.nodes) == 0 {
		return fmt.Errorf("%s lists no node", r.Where(r.title+indicatorFile))
	}
	return err
}

func (r *tuReader) readEdges() error {
	return r.eachRow(r.title+edgesFile, 2, func(row []int32) error {
		for _, node := range row {
			if node < 1 || int(node) > len(r.nodes) {
				return fmt.Errorf("the edge ends at node %d, which does not exist: the nodes are 1 to %d",
					node, len(r.nodes))
			}
		}
		from, to := r.nodes[row[0]-1], r.nodes[row[1]-1]
		if from.graph != to.graph {
			return fmt.Errorf("the edge joins graph %d to graph %d", from.graph.number, to.graph.number)
		}
		to.graph.edges = append(to.graph.edges, Edge{From: from.place, To: to.place})
		return nil
	})
}

// settleDirections takes edges of which none has its reverse for undirected ones that are listed once.
// A net that was trained on directed edges gets them as they are.
func (r *tuReader) settleDirections(set *Set) {
	edges, oneWay := len(set.source), set.oneWayEdges()
	switch {
	case oneWay == 0:
	case oneWay < edges:
		r.note("%d of the %d edges have no reverse, so the graphs are directed", oneWay, edges)
	case r.trained == nil || r.trained.Undirected:
		set.addReverses()
		r.note("no edge has its reverse, so each is taken to go both ways")
	default:
		r.warnings = append(r.warnings, "no edge has its reverse, and the edges stay directed, as the run "+
			"would have read them in training; list each both ways if they are not")
	}
}

// countEmpty warns of the graphs that have a number but no node.
func (r *tuReader) countEmpty(numbers []int32) {
	all := max(len(r.labels), int(numbers[len(numbers)-1]))
	first := int32(1)
	for r.graphs[first] != nil {
		first++
	}
	empty := userfiles.Counted(all-len(numbers), fmt.Sprint("graph ", first))
	r.warnings = append(r.warnings, empty.Warning("graph", "without nodes")...)
}
