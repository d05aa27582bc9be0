package graph

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
)

// The number of values of each feature that OGB gives an atom and a bond.
var (
	atomKinds = []int{119, 5, 12, 12, 10, 6, 6, 2, 2}
	bondKinds = []int{5, 6, 2}
)

// maxBareNodes limits a set without node features, where a count alone claims the memory.
const maxBareNodes = 50_000_000

// looksMolecular goes by the net, or else by the first node and the first edge.
func (r *ogbReader) looksMolecular() bool {
	if r.trained != nil {
		return len(r.trained.EdgeKinds) > 0
	}
	return r.startsWithIntegers(ogbNodeFeatures, len(atomKinds)) &&
		r.startsWithIntegers(ogbEdgeFeatures, len(bondKinds))
}

func (r *ogbReader) startsWithIntegers(stem string, count int) (so bool) {
	isOther := func(field string) bool {
		_, err := strconv.Atoi(field)
		return err != nil
	}
	// A fault in the file shows when it is read in earnest.
	_ = r.eachLine(r.file(stem), count, func(fields []string) error {
		so = !slices.ContainsFunc(fields, isOther)
		return errors.New("one line is enough")
	})
	return so
}

func (r *ogbReader) readGraphs() (*Set, error) {
	if r.molecular {
		return r.readMolecules()
	}
	return r.readPlain()
}

func (r *ogbReader) readMolecules() (*Set, error) {
	atoms, err := r.readFeatures(ogbNodeFeatures, atomKinds, sum(r.nodeCounts), "atoms")
	if err != nil {
		return nil, err
	}
	bonds, err := r.readFeatures(ogbEdgeFeatures, bondKinds, sum(r.edgeCounts), "bonds")
	if err != nil {
		return nil, err
	}
	r.note("molecules, with OGB's features of atoms and bonds")
	set := NewSet(atomKinds, bondKinds)
	return set, r.addGraphs(set, atoms, bonds)
}

// readPlain labels the nodes by their degrees, and takes their features for attributes.
func (r *ogbReader) readPlain() (*Set, error) {
	nodes := sum(r.nodeCounts)
	name := r.file(ogbNodeFeatures)
	var all matrix[float32]
	if r.Has(name) && (r.trained == nil || r.trained.Attributes != nil) {
		var err error
		if all, err = r.readAttributes(name, nodes); err != nil {
			return nil, err
		}
	} else if nodes > maxBareNodes {
		return nil, fmt.Errorf("%s counts %d nodes, and the limit is %d",
			r.Where(r.file(ogbNodeCounts)), nodes, maxBareNodes)
	}

	set := r.setOfDegrees()
	if err := r.addGraphs(set, make([]int32, nodes), nil); err != nil {
		return nil, err
	}
	set.labelByDegree()
	if all.width > 0 {
		r.setAttributes(set, r.ofKept(all), all.width)
	}
	if r.Has(r.file(ogbEdgeFeatures)) {
		r.note("edge features are not used")
	}
	return set, nil
}

// ofKept drops the attributes of the graphs that are skipped, in place.
func (r *ogbReader) ofKept(all matrix[float32]) []float32 {
	kept, rest := all.values[:0], all.values
	for g, nodes := range r.nodeCounts {
		size := int(nodes) * all.width
		if r.rows[g] >= 0 {
			kept = append(kept, rest[:size]...)
		}
		rest = rest[size:]
	}
	return kept
}

// addGraphs takes the features of one node after another, and those of the edges.
func (r *ogbReader) addGraphs(set *Set, nodeFeatures, edgeFeatures []int32) error {
	ends, err := r.readEnds()
	if err != nil {
		return err
	}
	var edges []Edge
	for g, nodes := range r.nodeCounts {
		edges = edges[:0]
		for range r.edgeCounts[g] {
			kind := int32(0)
			for i, kinds := range set.EdgeKinds {
				kind = kind*int32(kinds) + edgeFeatures[i]
			}
			edges = append(edges, Edge{ends[0], ends[1], kind}, Edge{ends[1], ends[0], kind})
			edgeFeatures = edgeFeatures[len(set.EdgeKinds):]
			ends = ends[2:]
		}
		size := int(nodes) * len(set.NodeKinds)
		if r.rows[g] >= 0 {
			if err := set.Add(nodeFeatures[:size], edges); err != nil {
				return fmt.Errorf("%s, graph %d: %w", r.Where(r.file(ogbNodeCounts)), g, err)
			}
		}
		nodeFeatures = nodeFeatures[size:]
	}
	return nil
}

// readEnds returns the two nodes of one edge after another.
func (r *ogbReader) readEnds() (ends []int32, err error) {
	name, total := r.file(ogbEdges), sum(r.edgeCounts)
	graph, left := -1, int32(0)
	err = r.eachRow(name, 2, func(row []int32) error {
		if len(ends) == 2*total {
			return fmt.Errorf("there are only %d edges", total)
		}
		for ; left == 0; left = r.edgeCounts[graph] {
			graph++
		}
		for _, node := range row {
			if node < 0 || node >= r.nodeCounts[graph] {
				return fmt.Errorf("the edge ends at node %d, which does not exist: graph %d has the nodes 0 to %d",
					node, graph, r.nodeCounts[graph]-1)
			}
		}
		ends = append(ends, row...)
		left--
		return nil
	})
	return ends, cmp.Or(err, r.expect(name, len(ends)/2, total, "edges"))
}

func sum(counts []int32) (total int) {
	for _, count := range counts {
		total += int(count)
	}
	return total
}

// readFeatures reads a row for each of some things, whose values lie below kinds.
func (r *ogbReader) readFeatures(stem string, kinds []int, rows int, things string) ([]int32, error) {
	m, err := r.readMatrix(r.file(stem), len(kinds), kinds...)
	return m.values, cmp.Or(err, r.expect(r.file(stem), m.rows(), rows, things))
}
