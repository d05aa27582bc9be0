package text

import "github.com/curbench-go/curbench/internal/maths/random"

// numbering gives keys their places in the order in which they come. They are hashes already, so an open table
// finds them several times as fast as a map.
type numbering struct {
	keys  []random.Key
	slots []int32 // a place plus 1, or 0; their number is a power of 2
}

func newNumbering() *numbering { return &numbering{slots: make([]int32, 1<<10)} }

// slot returns where a key is, or would go.
func (n *numbering) slot(key random.Key) *int32 {
	for i := uint64(key); ; i++ {
		slot := &n.slots[i&uint64(len(n.slots)-1)]
		if *slot == 0 || n.keys[*slot-1] == key {
			return slot
		}
	}
}

// find returns −1 for a key that has no place.
func (n *numbering) find(key random.Key) int32 { return *n.slot(key) - 1 }

// add gives the next place to a key, which is no longer found at any that it had.
func (n *numbering) add(key random.Key) int32 {
	if 3*len(n.keys) > len(n.slots) {
		n.slots = make([]int32, 2*len(n.slots))
		for place, known := range n.keys {
			*n.slot(known) = int32(place + 1)
		}
	}
	n.keys = append(n.keys, key)
	*n.slot(key) = int32(len(n.keys))
	return int32(len(n.keys) - 1)
}
