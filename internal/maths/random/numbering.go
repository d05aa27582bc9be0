package random

// Numbering gives keys their places in the order in which they come. They are hashes already, so an open table
// finds them several times as fast as a map.
type Numbering struct {
	Keys  []Key   // by place
	slots []int32 // a place plus 1, or 0; their number is a power of 2
}

// NewNumbering returns one without keys.
func NewNumbering() *Numbering { return &Numbering{slots: make([]int32, 1<<10)} }

// slot returns where a key is, or would go.
func (n *Numbering) slot(key Key) *int32 {
	for i := uint64(key); ; i++ {
		slot := &n.slots[i&uint64(len(n.slots)-1)]
		if *slot == 0 || n.Keys[*slot-1] == key {
			return slot
		}
	}
}

// Find returns −1 for a key that has no place.
func (n *Numbering) Find(key Key) int32 { return *n.slot(key) - 1 }

// Add gives the next place to a key, which is no longer found at any that it had.
func (n *Numbering) Add(key Key) int32 {
	if 3*len(n.Keys) > len(n.slots) {
		n.slots = make([]int32, 2*len(n.slots))
		for place, known := range n.Keys {
			*n.slot(known) = int32(place + 1)
		}
	}
	n.Keys = append(n.Keys, key)
	*n.slot(key) = int32(len(n.Keys))
	return int32(len(n.Keys) - 1)
}
