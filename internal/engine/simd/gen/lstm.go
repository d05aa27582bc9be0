package main

import (
	"fmt"
	"strings"

	"github.com/mmcloughlin/avo/operand"
)

// cells emits the kernels of productlstm.go.
func (v *vectors) cells() {
	const (
		forward  = "c before h passed gates z product"
		backward = "c before dh product dc gates dz passed"
	)
	signature := func(names string) string {
		return strings.TrimSuffix(parameterList(names, ""), ")") + ", next int)"
	}
	// In one pass, the processor would wait for each vector's long chain of results.
	v.routine(v.id()+"Cell", signature(forward), func() {
		v.eachUnit("c gates z product", "gates z", v.gates)
		v.eachUnit("c before h passed gates", "c h", v.cell)
	})
	v.routine(v.id()+"CellGrad", signature(backward), func() {
		v.eachUnit(backward, "before dh gates dz", v.cellGrad)
	})
	fmt.Fprintf(&v.declarations, "var cells%s = Cells{Forward: %[2]sCell, Backward: %[2]sCellGrad}\n",
		v.name, v.id())
}

// units gives the place of one vector of a cell's units, in a slice's part. Only gates have several.
type units func(slice string, part int) mem

// eachUnit calls body for each vector of the first slice, and asks for the next row of some.
func (v *vectors) eachUnit(names, wanted string, body func(at units)) {
	s, left := v.slices(names), v.length(names)
	thrice, lanes, size := v.GP64(), v.GP64(), v.copyOf(left)
	v.LEAQ(mem{Base: size, Index: size, Scale: 2}, thrice)
	v.MOVQ(operand.U32(v.lanes), lanes)
	v.while(lanes, left, func() {
		body(func(slice string, part int) mem { return quarters(s[slice], size, thrice)[part] })
		for name := range strings.FieldsSeq(wanted) {
			v.askForNextRow(name, s[name], size, thrice)
		}
		v.advance(s, names, lanes)
		v.SUBQ(lanes, left)
	})
}

// askForNextRow prefetches a vector's place in the row that lies next rows from its own.
func (v *vectors) askForNextRow(slice string, at, size, thrice gp) {
	row := v.stride(v.Param("next"))
	v.IMULQ(size, row)
	if slice != "gates" && slice != "z" && slice != "dz" {
		v.PREFETCHT1(mem{Base: at, Index: row, Scale: 1})
		return
	}
	v.LEAQ(mem{Base: at, Index: row, Scale: 4}, row)
	for _, part := range quarters(row, size, thrice) {
		v.PREFETCHT1(part)
	}
}

func quarters(first, size, thrice gp) []mem {
	base := mem{Base: first}
	return []mem{base, base.Idx(size, 4), base.Idx(size, 8), base.Idx(thrice, 4)}
}

// squash returns tanh x.
func (v *vectors) squash(x vec) vec {
	e := formulas[vec]{v}.expm1(v.atMost(v.add(x, x), v.number(40)))
	return v.div(e, v.add(e, v.number(2)))
}

func (v *vectors) gates(at units) {
	sigmoid := formulas[vec]{v}.sigmoid
	for part, activate := range []func(vec) vec{sigmoid, sigmoid, v.squash, sigmoid} {
		sum := v.add(v.load(at("z", part), nil), v.load(at("product", part), nil))
		v.store(at("gates", part), nil, activate(sum))
	}
}

func (v *vectors) cell(at units) {
	gate := func(part int) vec { return v.load(at("gates", part), nil) }
	i, f, g, o := gate(0), gate(1), gate(2), gate(3)
	c := v.fma(i, g, v.mul(f, v.load(at("before", 0), nil)))
	h := v.mul(o, v.squash(c))
	v.store(at("c", 0), nil, c)
	v.store(at("h", 0), nil, h)
	v.store(at("passed", 0), nil, h)
}

func (v *vectors) cellGrad(at units) {
	get := func(slice string, part int) vec { return v.load(at(slice, part), nil) }
	sigmoidSlope := func(y vec) vec { return v.mul(y, v.sub(v.number(1), y)) }
	tanhSlope := func(y vec) vec { return v.sub(v.number(1), v.mul(y, y)) }
	give := func(part int, d, slope vec) {
		dz := v.mul(slope, d)
		v.store(at("dz", part), nil, dz)
		v.store(at("passed", part), nil, dz)
	}
	tanh := v.squash(get("c", 0))
	d := v.add(get("product", 0), get("dh", 0))
	i, f, g, o := get("gates", 0), get("gates", 1), get("gates", 2), get("gates", 3)
	dc := v.fma(v.mul(tanhSlope(tanh), d), o, get("dc", 0))
	give(0, v.mul(dc, g), sigmoidSlope(i))
	give(1, v.mul(dc, get("before", 0)), sigmoidSlope(f))
	give(2, v.mul(dc, i), tanhSlope(g))
	give(3, v.mul(d, tanh), sigmoidSlope(o))
	v.store(at("dc", 0), nil, v.mul(dc, f))
}
