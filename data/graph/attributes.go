package graph

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/data/tabular"
	"github.com/curbench-go/curbench/internal/declare/limit"
	"github.com/curbench-go/curbench/internal/message/quantity"
)

// readAttributes reads a line of numbers for each node.
func (r *reader) readAttributes(name string, nodes int) (a matrix[float32], err error) {
	err = r.eachLine(name, 0, func(fields []string) error {
		a.width = len(fields)
		if a.width > limit.Inputs {
			return fmt.Errorf("the line has %d numbers, and the limit is %d", a.width, limit.Inputs)
		}
		for _, field := range fields {
			value, err := strconv.ParseFloat(field, 32)
			if err != nil {
				return fmt.Errorf("%.40q is not a number that fits 32 bits", field)
			}
			a.values = append(a.values, float32(value))
		}
		return nil
	})
	return a, cmp.Or(err, r.expect(name, a.rows(), nodes, "nodes"))
}

// setAttributes takes those of the set's nodes, in their order.
func (r *reader) setAttributes(set *Set, values []float32, width int) {
	set.attributes = tabular.NewSet(values, width)
	r.note("each node has %s, scaled on the training split", quantity.Count(width, "attribute"))
}

// Fit implements data.Fitter. It scales the attributes on the nodes of some graphs.
func (s *Set) Fit(rows []int) data.Examples {
	if s.attributes == nil {
		return nil
	}
	scaled := s.attributes.Fit(s.appendNodes(nil, rows))
	if scaled == nil {
		return nil
	}
	fitted := *s
	fitted.attributes = scaled.(*tabular.Set)
	return &fitted
}

// appendNodes lists the nodes of some graphs.
func (s *Set) appendNodes(nodes, rows []int) []int {
	for _, row := range rows {
		for node := s.firstNode[row]; node < s.firstNode[row+1]; node++ {
			nodes = append(nodes, int(node))
		}
	}
	return nodes
}

// conformAttributes scales them as in training. A net that had none gets none.
func (s *Set) conformAttributes(trained json.RawMessage) (*tabular.Set, error) {
	if trained == nil {
		return nil, nil
	}
	if s.attributes == nil {
		return nil, errors.New("the net was trained on node attributes, and these graphs have none")
	}
	scaled, err := s.attributes.Conform(trained)
	if err != nil {
		return nil, fmt.Errorf("the node attributes are not those of training: %w", err)
	}
	return scaled.(*tabular.Set), nil
}
