package graph

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/curbench-go/curbench/internal/reader/archive"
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
	_ = eachLine(r.files, r.file(stem), func(fields []string) error {
		so = len(fields) == count && !slices.ContainsFunc(fields, isOther)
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
	atoms, err := readFeatures(r.files, r.file(ogbNodeFeatures), atomKinds, sum(r.nodeCounts), "atoms")
	if err != nil {
		return nil, err
	}
	bonds, err := readFeatures(r.files, r.file(ogbEdgeFeatures), bondKinds, sum(r.edgeCounts), "bonds")
	if err != nil {
		return nil, err
	}
	r.notes = append(r.notes, "molecules, with OGB's features of atoms and bonds")
	set := NewSet(atomKinds, bondKinds)
	return set, r.addGraphs(set, atoms, bonds)
}

// readPlain labels the nodes by their degrees, and takes their features for attributes.
func (r *ogbReader) readPlain() (*Set, error) {
	nodes := sum(r.nodeCounts)
	name := r.file(ogbNodeFeatures)
	var all attributes
	if r.files.Has(name) && (r.trained == nil || r.trained.Attributes != nil) {
		var err error
		if all, err = readAttributes(r.files, name, nodes); err != nil {
			return nil, err
		}
	} else if nodes > maxBareNodes {
		return nil, fmt.Errorf("%s counts %d nodes, and the limit is %d",
			r.files.Where(r.file(ogbNodeCounts)), nodes, maxBareNodes)
	}

	set := NewSet([]int{1}, nil)
	set.degrees = true
	if err := r.addGraphs(set, make([]int32, nodes), nil); err != nil {
		return nil, err
	}
	set.labelByDegree()
	r.notes = append(r.notes, degreesNote)
	if all.width > 0 {
		r.notes = append(r.notes, set.setAttributes(r.ofKept(all)))
	}
	if r.files.Has(r.file(ogbEdgeFeatures)) {
		r.notes = append(r.notes, "edge features are not used")
	}
	return set, nil
}

// ofKept drops the attributes of the graphs that are skipped, in place.
func (r *ogbReader) ofKept(all attributes) attributes {
	kept, rest := all.values[:0], all.values
	for g, nodes := range r.nodeCounts {
		size := int(nodes) * all.width
		if r.rows[g] >= 0 {
			kept = append(kept, rest[:size]...)
		}
		rest = rest[size:]
	}
	return attributes{kept, all.width}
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
				return fmt.Errorf("%s, graph %d: %w", r.files.Where(r.file(ogbNodeCounts)), g, err)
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
	err = eachRow(r.files, name, 2, func(row []int32) error {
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
	if err == nil && len(ends) != 2*total {
		err = mismatch(r.files, name, len(ends)/2, total, "edges")
	}
	return ends, err
}

func sum(counts []int32) (total int) {
	for _, count := range counts {
		total += int(count)
	}
	return total
}

// readFeatures reads rows whose values lie below kinds. Unless rows is negative, there must be so many.
func readFeatures(files *archive.Files, name string, kinds []int, rows int, what string) (values []int32, err error) {
	err = eachRow(files, name, len(kinds), func(row []int32) error {
		for i, value := range row {
			if value < 0 || int(value) >= kinds[i] {
				return fmt.Errorf("column %d is %d, not from 0 to %d", i+1, value, kinds[i]-1)
			}
		}
		values = append(values, row...)
		return nil
	})
	if err == nil && rows >= 0 && len(values) != rows*len(kinds) {
		err = mismatch(files, name, len(values)/len(kinds), rows, what)
	}
	return values, err
}
