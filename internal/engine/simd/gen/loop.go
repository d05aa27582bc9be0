package main

import (
	"fmt"
	"strings"

	"github.com/mmcloughlin/avo/gotypes"
	"github.com/mmcloughlin/avo/operand"
)

// kernel emits the function for one field of the Set.
func (v *vectors) kernel(field, signature string, body func()) {
	name := v.id() + field
	fmt.Fprintf(&v.fields, "%s: %s,\n", field, name)
	v.routine(name, signature, body)
}

func (v *vectors) routine(name, signature string, body func()) {
	v.function(name, signature)
	v.labels = 0
	body()
	v.VZEROUPPER()
	v.RET()
}

func (v *vectors) label(name string) operand.LabelRef {
	v.labels++
	return operand.LabelRef(fmt.Sprint(name, v.labels))
}

func (f *file) word(from gotypes.Component) gp { return f.Load(from, f.GP64()) }

// stride loads a count of floats as a count of bytes.
func (f *file) stride(from gotypes.Component) gp {
	r := f.word(from)
	f.SHLQ(operand.U8(2), r)
	return r
}

func (f *file) copyOf(from gp) gp {
	r := f.GP64()
	f.MOVQ(from, r)
	return r
}

// while repeats body as long as a ≤ b.
func (v *vectors) while(a, b op, body func()) {
	top, end := v.label("loop"), v.label("end")
	v.CMPQ(a, b)
	v.JG(end)
	v.Label(string(top))
	body()
	v.CMPQ(a, b)
	v.JLE(top)
	v.Label(string(end))
}

// repeat counts n down to zero.
func (v *vectors) repeat(n gp, body func()) {
	v.unlessZero(n, func() {
		top := v.label("loop")
		v.Label(string(top))
		body()
		v.DECQ(n)
		v.JNZ(top)
	})
}

func (v *vectors) unlessZero(n gp, body func()) {
	skip := v.label("skip")
	v.TESTQ(n, n)
	v.JZ(skip)
	body()
	v.Label(string(skip))
}

// addresses holds the address of each slice parameter by name.
type addresses map[string]gp

func (v *vectors) slices(names string) addresses {
	s := addresses{}
	for name := range strings.FieldsSeq(names) {
		s[name] = v.word(v.Param(name).Base())
	}
	return s
}

// cursor is one vector's place in a sweep.
type cursor struct {
	v      *vectors
	slices addresses
	index  gp       // nil outside a loop
	slot   int      // within an unrolled round
	part   *partial // nil but for the last, partial vector
}

func (c cursor) address(name string) mem {
	if c.index == nil {
		return c.v.nth(c.slices[name], c.slot)
	}
	return mem{Base: c.slices[name], Index: c.index, Scale: 4, Disp: 4 * c.v.lanes * c.slot}
}

func (c cursor) get(name string) vec    { return c.v.load(c.address(name), c.part) }
func (c cursor) set(name string, x vec) { c.v.store(c.address(name), c.part, x) }

// pointers returns the addresses of some slices here, to be moved down a column.
func (c cursor) pointers(names string) addresses {
	at := addresses{}
	for name := range strings.FieldsSeq(names) {
		at[name] = c.v.GP64()
		c.v.LEAQ(c.address(name), at[name])
	}
	return at
}

// or replaces the lanes of x that lie past the end.
func (c cursor) or(x, neutral vec) vec {
	if c.part == nil {
		return x
	}
	return c.v.choose(c.part.mask, x, neutral)
}

// sweep calls body for each vector of n floats.
func (v *vectors) sweep(s addresses, n gp, unroll int, body func(cursor)) {
	index, limit := v.GP64(), v.GP64()
	v.XORQ(index, index)
	rounds := func(vectors int) {
		v.LEAQ(mem{Base: n, Disp: -vectors * v.lanes}, limit)
		v.while(index, limit, func() {
			for slot := range vectors {
				body(cursor{v, s, index, slot, nil})
			}
			v.ADDQ(operand.U8(vectors*v.lanes), index)
		})
	}
	if unroll > 1 {
		rounds(unroll)
	}
	rounds(1)
	v.MOVQ(n, limit)
	v.SUBQ(index, limit)
	v.unlessZero(limit, func() { body(cursor{v, s, index, 0, v.firstLanes(limit)}) })
}

// parameterList reads like "(dst, x []float32, a, b float32)".
func parameterList(sliceNames, floatNames string) string {
	list := strings.ReplaceAll(sliceNames, " ", ", ") + " []float32"
	if floatNames != "" {
		list += ", " + strings.ReplaceAll(floatNames, " ", ", ") + " float32"
	}
	return "(" + list + ")"
}

// parameters returns a signature's list, and a function that loads the float32 parameters among them.
func (v *vectors) parameters(sliceNames, floatNames string) (string, func() []vec) {
	return parameterList(sliceNames, floatNames), func() (values []vec) {
		for name := range strings.FieldsSeq(floatNames) {
			values = append(values, v.scalar(name))
		}
		return values
	}
}

func (v *vectors) length(names string) gp { return v.word(v.Param(strings.Fields(names)[0]).Len()) }

func (v *vectors) over(field, names, floats string, unroll int, body func(c place[vec], k []vec)) {
	signature, scalars := v.parameters(names, floats)
	v.kernel(field, signature, func() {
		k := scalars()
		v.sweep(v.slices(names), v.length(names), unroll, func(c cursor) { body(c, k) })
	})
}

func (v *vectors) advance(s addresses, names string, floats gp) {
	for name := range strings.FieldsSeq(names) {
		v.LEAQ(mem{Base: s[name], Index: floats, Scale: 4}, s[name])
	}
}
