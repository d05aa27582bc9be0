package main

import (
	"fmt"
	"strings"

	"github.com/mmcloughlin/avo/gotypes"
)

// shapes emits a kernel for each width up to most vectors, whole and with a partial last vector, and
// returns the literal that lists them.
func (v *vectors) shapes(prefix, signature string, most int, body func(width int, parts []*partial)) string {
	var literal strings.Builder
	for width := 1; width <= most; width++ {
		name := fmt.Sprint(v.id(), prefix, width)
		v.routine(name, signature, func() { body(width, make([]*partial, width)) })
		v.routine(name+"Tail", signature, func() {
			body(width, append(make([]*partial, width-1), v.firstLanes(v.word(v.Param("tail")))))
		})
		fmt.Fprintf(&literal, "{%s, %sTail},\n", name, name)
	}
	return "{\n" + literal.String() + "}"
}

// fieldsOf returns access to the fields of the struct that a parameter points to.
func (v *vectors) fieldsOf(name string) func(string) gotypes.Component {
	return v.Param(name).Dereference(v.word(v.Param(name))).Field
}

// from returns the address of slice[offset], for a parameter named offset.
func (v *vectors) from(slice gotypes.Component, offset string) gp {
	address := v.word(slice.Base())
	v.ADDQ(v.stride(v.Param(offset)), address)
	return address
}

func (v *vectors) nth(base gp, j int) mem { return mem{Base: base, Disp: 4 * v.lanes * j} }
