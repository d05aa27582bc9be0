package graph

import (
	"math"
	"sync"

	"github.com/curbench-go/curbench/internal/maths/random"
)

// colouring numbers the colours of all nodes of a set from 0, after one round.
type colouring struct {
	of    []int32
	count int
}

// colourings holds the rounds that were asked for so far.
type colourings struct {
	sync.Mutex
	rounds []colouring
}

// Colours appends the colour of each node to dst, and returns the number of colours in the whole set.
// In round 0 a colour is a node's only label. In each further one, as in the test of Weisfeiler and
// Leman, it stands for the colours and weights that the node's edges bring. A round is worked out once.
func (b *Batch) Colours(dst []int32, round int) (colours []int32, count int) {
	in := b.from
	c := in.colouring(round)
	for _, row := range b.rows {
		dst = append(dst, c.of[in.firstNode[row]:in.firstNode[row+1]]...)
	}
	return dst, c.count
}

func (in *inputs) colouring(round int) colouring {
	c := &in.colourings
	c.Lock()
	defer c.Unlock()
	if c.rounds == nil {
		c.rounds = []colouring{{in.nodes, in.NodeKinds[0]}}
	}
	for len(c.rounds) <= round {
		c.rounds = append(c.rounds, in.refine(c.rounds[len(c.rounds)-1].of))
	}
	return c.rounds[round]
}

// refine gives the nodes of one hash one colour.
func (in *inputs) refine(before []int32) colouring {
	colours, known := make([]int32, len(before)), random.NewNumbering()
	for node := range colours {
		hash := random.Key(in.hash(node, before))
		colour := known.Find(hash)
		if colour < 0 {
			colour = known.Add(hash)
		}
		colours[node] = colour
	}
	return colouring{colours, len(known.Keys)}
}

// hash returns 64 bits that depend on what a node's edges bring, but not on their order. Two nodes
// with other terms have the same bits once in 10¹⁹ pairs.
func (in *inputs) hash(node int, colours []int32) (sum uint64) {
	for e := in.firstEdge[node]; e < in.firstEdge[node+1]; e++ {
		term := int64(colours[in.source[e]])
		if in.weights != nil {
			term |= int64(math.Float32bits(in.weights[e])) << 32
		}
		sum += uint64(random.Seed(term))
	}
	return sum
}
