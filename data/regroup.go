package data

import (
	"fmt"
	"slices"

	"github.com/curbench-go/curbench/internal/maths/groups"
	"github.com/curbench-go/curbench/internal/maths/random"
)

// regroup cuts all the rows that are not held out yet anew, from whole groups. The cut that ignored them says how many
// rows of each class a held-out set should have.
func (s *Split) regroup(all []int, key random.Key) error {
	d := s.Dataset
	heldOut := []*[]int{&s.Valid}
	if d.Test == nil {
		heldOut = append(heldOut, &s.Test)
	}
	p := newPool(d, all, key)
	if len(p.groups) <= len(heldOut) {
		return fmt.Errorf("there are only %d groups, too few to train and to score on different ones", len(p.groups))
	}
	for _, rows := range heldOut {
		*rows = p.draw(*rows)
	}
	s.Train = slices.Concat(p.groups...)
	return nil
}

// pool holds the groups that are left to train on, in a seeded order.
type pool struct {
	labels  []int
	groups  [][]int
	inClass []int // how many rows are left
}

func newPool(d *Dataset, rows []int, key random.Key) *pool {
	p := &pool{labels: d.Labels, inClass: make([]int, len(d.Classes))}
	p.groups = groups.Members(d.Groups, rows)
	for _, group := range p.groups {
		for i, place := range group {
			group[i] = rows[place]
			p.inClass[d.Labels[group[i]]]++
		}
	}
	key.Rand().Shuffle(len(p.groups), func(i, j int) {
		p.groups[i], p.groups[j] = p.groups[j], p.groups[i]
	})
	return p
}

// draw takes out groups whose rows come as near as they can to the number and the classes of like.
// It takes at least one.
func (p *pool) draw(like []int) (rows []int) {
	room := make([]int, len(p.inClass))
	for _, row := range like {
		room[p.labels[row]]++
	}
	take := func(i int) {
		for _, row := range p.groups[i] {
			room[p.labels[row]]--
			p.inClass[p.labels[row]]--
		}
		rows = append(rows, p.groups[i]...)
		p.groups[i] = nil
	}

	// Each round asks less of a group, which counts as the class of its first row.
	for _, fits := range []func(class, size int) bool{
		func(class, size int) bool { return size <= room[class] },
		func(class, _ int) bool { return room[class] > 0 },
		func(int, int) bool { return true },
	} {
		for i, group := range p.groups {
			if group == nil || len(rows)+len(group) > len(like) {
				continue
			}
			class := p.labels[group[0]]
			if fits(class, len(group)) && len(group) < p.inClass[class] {
				take(i)
			}
		}
	}
	if rows == nil {
		take(p.leastMissed())
	}
	p.groups = slices.DeleteFunc(p.groups, func(group []int) bool { return group == nil })
	return rows
}

// leastMissed returns the smallest group, and if it can, one that is not the last of its class.
func (p *pool) leastMissed() (best int) {
	cost := func(group []int) int {
		if len(group) >= p.inClass[p.labels[group[0]]] {
			return len(p.labels) + len(group)
		}
		return len(group)
	}
	for i, group := range p.groups {
		if cost(group) < cost(p.groups[best]) {
			best = i
		}
	}
	return best
}
