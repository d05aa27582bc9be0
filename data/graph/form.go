package graph

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/curbench-go/curbench/data"
)

type form struct {
	NodeKinds  []int `json:"node_kinds"`
	EdgeKinds  []int `json:"edge_kinds"`
	FirstLabel int32 `json:"first_label"`
	Degrees    bool  `json:"degrees"`
}

// Form implements data.Portable.
func (s *Set) Form() any { return form{s.NodeKinds, s.EdgeKinds, s.firstLabel, s.degrees} }

// Conform implements data.Portable.
func (s *Set) Conform(saved []byte) (data.Examples, error) {
	var trained form
	if err := json.Unmarshal(saved, &trained); err != nil {
		return nil, err
	}
	if len(trained.NodeKinds) != 1 || len(s.NodeKinds) != 1 || len(trained.EdgeKinds)+len(s.EdgeKinds) > 0 {
		if !slices.Equal(trained.NodeKinds, s.NodeKinds) || !slices.Equal(trained.EdgeKinds, s.EdgeKinds) {
			return nil, fmt.Errorf("the net reads nodes and edges with features of %v and %v values, not %v and %v",
				trained.NodeKinds, trained.EdgeKinds, s.NodeKinds, s.EdgeKinds)
		}
		return s, nil
	}
	if s.degrees && !trained.Degrees {
		return nil, errors.New("the net was trained on node labels, and these graphs have none")
	}
	changed, width := *s, int64(trained.NodeKinds[0])
	changed.NodeKinds, changed.nodes = trained.NodeKinds, make([]int32, len(s.nodes))
	for node, kind := range s.nodes {
		label := int64(kind) + int64(s.firstLabel)
		if trained.Degrees {
			label = min(int64(s.firstEdge[node+1]-s.firstEdge[node]), width-1)
		}
		first := int64(trained.FirstLabel)
		if label < first || label >= first+width {
			return nil, fmt.Errorf("a node has the label %d, and the net knows %d to %d", label, first, first+width-1)
		}
		changed.nodes[node] = int32(label - first)
	}
	return &changed, nil
}
