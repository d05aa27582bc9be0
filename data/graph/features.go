package graph

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/tensor"
)

// maxNodeLabels limits the width of the one-hot node features. Larger degrees than maxDegree count as it.
const (
	maxNodeLabels = 4096
	maxDegree     = 255
)

// setOfDegrees returns an empty set for graphs without node labels. It takes a 0 for each node, and then
// needs labelByDegree.
func (r *reader) setOfDegrees() *Set {
	r.note("the nodes have no labels, so their degrees stand in")
	set := NewSet([]int{1}, nil)
	set.degrees = true
	return set
}

// readFeatures gives the graphs their nodes' labels, and returns an empty set that fits them.
func (r *tuReader) readFeatures() (*Set, error) {
	name, skipped := r.title+nodeLabelsFile, 0
	switch {
	case r.Has(name):
		r.noteAttributes()
	case r.isColors():
		// Its task is to count green nodes. The first attribute marks them, and the rest are the colour.
		name, skipped = r.title+nodeAttributesFile, 1
		r.note("the nodes' colours, in all attributes but the first, are their labels")
	default:
		set := r.setOfDegrees()
		r.noteAttributes()
		for _, g := range r.graphs {
			g.features = make([]int32, g.size)
		}
		return set, nil
	}

	labels, err := r.readMatrix(name, 0)
	if err := cmp.Or(err, r.expect(name, labels.rows(), len(r.nodes), "nodes")); err != nil {
		return nil, err
	}
	if labels.width == skipped {
		return nil, fmt.Errorf("%s needs more than one number on a line", r.Where(name))
	}
	set := NewSet(nil, nil)
	if err := set.countFromSmallest(labels, skipped); err != nil {
		return nil, fmt.Errorf("%s: %w", r.Where(name), err)
	}
	for i, node := range r.nodes {
		node.graph.features = append(node.graph.features, labels.row(i)[skipped:]...)
	}
	if len(set.NodeKinds) > 1 {
		r.note("each of a node's %d labels is one-hot", len(set.NodeKinds))
	}
	return set, nil
}

func (r *tuReader) isColors() bool {
	return strings.EqualFold(r.title, "COLORS-3") && r.Has(r.title+nodeAttributesFile)
}

func (r *tuReader) wantsAttributes() bool {
	return r.request.Options.NodeAttributes || r.trained != nil && r.trained.Attributes != nil
}

func (r *tuReader) noteAttributes() {
	if r.Has(r.title+nodeAttributesFile) && !r.wantsAttributes() {
		r.note("node attributes are not used (--node-attributes adds them)")
	}
}

// addAttributes takes the numbers of the set's graphs.
func (r *tuReader) addAttributes(set *Set, numbers []int32) error {
	if r.isColors() {
		return usage.Errorf("the node attributes of %s give its classes away; leave out --node-attributes",
			r.title)
	}
	all, err := r.readAttributes(r.title+nodeAttributesFile, len(r.nodes))
	if err != nil {
		return err
	}
	// The file need not keep a graph's nodes together, and the set does.
	for i, node := range r.nodes {
		node.graph.attributes = append(node.graph.attributes, all.row(i)...)
	}
	all.values = all.values[:0]
	for _, number := range numbers {
		all.values = append(all.values, r.graphs[number].attributes...)
	}
	r.setAttributes(set, all.values, all.width)
	return nil
}

// countFromSmallest has each column's labels count from 0, as PyG does, and fits the set to them.
func (s *Set) countFromSmallest(labels matrix[int32], skipped int) error {
	var span int64
	for column := skipped; column < labels.width; column++ {
		low, high := int32(math.MaxInt32), int32(math.MinInt32)
		for i := range labels.rows() {
			low, high = min(low, labels.row(i)[column]), max(high, labels.row(i)[column])
		}
		for i := range labels.rows() {
			labels.row(i)[column] -= low
		}
		s.firstLabels = append(s.firstLabels, low)
		s.NodeKinds = append(s.NodeKinds, int(high)-int(low)+1)
		span += int64(high) - int64(low) + 1
	}
	if span > maxNodeLabels {
		return fmt.Errorf("the labels span %d values, and the limit is %d", span, maxNodeLabels)
	}
	return nil
}

func (s *Set) degree(node int) int32 { return s.firstEdge[node+1] - s.firstEdge[node] }

func (s *Set) labelByDegree() {
	for node := range s.nodes {
		s.nodes[node] = min(s.degree(node), maxDegree)
		s.NodeKinds[0] = max(s.NodeKinds[0], int(s.nodes[node])+1)
	}
}

// InputWidth returns the number of columns of Batch.Input. It is 0 for a set in OGB's form, whose
// features a net embeds.
func (s *Set) InputWidth() (width int) {
	if len(s.EdgeKinds) > 0 || len(s.NodeKinds) > 1 && s.firstLabels == nil {
		return 0
	}
	if s.attributes != nil {
		_, width = s.attributes.Inputs()
	}
	for _, kinds := range s.NodeKinds {
		width += kinds
	}
	return width
}

// Input returns a row for each node: the one-hot codes of its labels side by side, and then its attributes.
func (b *Batch) Input(t *tensor.Tape) *tensor.Tensor {
	kinds := b.from.NodeKinds
	if len(kinds) == 1 && b.attributes == nil {
		return t.OneHot(b.Nodes, kinds[0])
	}
	parts := make([]*tensor.Tensor, len(kinds))
	for column := range kinds {
		labels := make([]int32, 0, len(b.Nodes)/len(kinds))
		for node := range slices.Chunk(b.Nodes, len(kinds)) {
			labels = append(labels, node[column])
		}
		parts[column] = t.OneHot(labels, kinds[column])
	}
	if a := b.attributes; a != nil {
		parts = append(parts, t.Constant(a.Values, a.Len, a.Width))
	}
	return t.Concat(1, parts...)
}
