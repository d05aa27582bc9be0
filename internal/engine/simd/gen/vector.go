package main

import (
	"fmt"
	"math"
	"strings"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

type (
	vec = reg.VecVirtual
	gp  = reg.Register
	mem = operand.Mem
	op  = operand.Op
)

// vectors emits vector operations for one instruction set. Each returns its result in a new register.
type vectors struct {
	*file
	name  string
	lanes int
	panel int // vectors in one row of a product's tile

	fields strings.Builder // of the Set literal
	pool   map[uint32]mem
	ramp   mem // 0, 1, 2, …
	labels int
}

func (v *vectors) id() string { return strings.ToLower(v.name) }
func (v *vectors) wide() bool { return v.lanes == 16 }

func (v *vectors) constants() {
	v.pool = map[uint32]mem{}
	v.ramp = v.StaticGlobal("ramp")
	v.DataAttributes(attr.RODATA | attr.NOPTR)
	for i := range v.lanes {
		v.AppendDatum(operand.U32(i))
	}
}

func (v *vectors) fresh() vec {
	if v.wide() {
		return v.ZMM()
	}
	return v.YMM()
}

func (v *vectors) bits(value uint32) vec {
	if _, ok := v.pool[value]; !ok {
		v.pool[value] = v.StaticGlobal(fmt.Sprintf("c%08x", value))
		v.DataAttributes(attr.RODATA | attr.NOPTR)
		v.AppendDatum(operand.U32(value))
	}
	return v.broadcast(v.pool[value])
}

func (v *vectors) number(value float64) vec { return v.bits(math.Float32bits(float32(value))) }

func (v *vectors) broadcast(from op) vec {
	r := v.fresh()
	v.VBROADCASTSS(from, r)
	return r
}

// scalar broadcasts a 32-bit parameter.
func (v *vectors) scalar(name string) vec { return v.broadcast(must(v.Param(name).Resolve()).Addr) }

func (v *vectors) zero() vec {
	r := v.fresh()
	v.VXORPS(r, r, r)
	return r
}

// binary emits a ∘ b. Go's assembler lists operands in reverse.
func (v *vectors) binary(instruction func(...op), a, b vec) vec {
	r := v.fresh()
	instruction(b, a, r)
	return r
}

func (v *vectors) add(a, b vec) vec    { return v.binary(v.VADDPS, a, b) }
func (v *vectors) sub(a, b vec) vec    { return v.binary(v.VSUBPS, a, b) }
func (v *vectors) mul(a, b vec) vec    { return v.binary(v.VMULPS, a, b) }
func (v *vectors) div(a, b vec) vec    { return v.binary(v.VDIVPS, a, b) }
func (v *vectors) and(a, b vec) vec    { return v.binary(v.VANDPS, a, b) }
func (v *vectors) xor(a, b vec) vec    { return v.binary(v.VXORPS, a, b) }
func (v *vectors) addInt(a, b vec) vec { return v.binary(v.VPADDD, a, b) }
func (v *vectors) mulInt(a, b vec) vec { return v.binary(v.VPMULLD, a, b) }

// atLeast and atMost pass a NaN in x on, so that a diverging run is noticed.
func (v *vectors) atLeast(x, floor vec) vec  { return v.binary(v.VMAXPS, floor, x) }
func (v *vectors) atMost(x, ceiling vec) vec { return v.binary(v.VMINPS, ceiling, x) }

func (v *vectors) unary(instruction func(...op), x vec, immediate ...op) vec {
	r := v.fresh()
	instruction(append(immediate, x, r)...)
	return r
}

func (v *vectors) shiftRight(x vec, n int) vec { return v.unary(v.VPSRLD, x, operand.U8(n)) }

// fma returns a·b + c.
func (v *vectors) fma(a, b, c vec) vec {
	r := v.unary(v.VMOVAPS, c)
	v.VFMADD231PS(a, b, r)
	return r
}

func (v *vectors) horner(sum, x, c vec) vec {
	v.VFMADD213PS(c, x, sum)
	return sum
}

func (v *vectors) deduct(x, a, b vec) vec {
	v.VFNMADD231PS(a, b, x)
	return x
}

func (v *vectors) sqrt(x vec) vec             { return v.unary(v.VSQRTPS, x) }
func (v *vectors) round(x vec) vec            { return v.unary(v.VCVTPS2DQ, x) }
func (v *vectors) float(x vec) vec            { return v.unary(v.VCVTDQ2PS, x) }
func (v *vectors) shiftLeft(x vec, n int) vec { return v.unary(v.VPSLLD, x, operand.U8(n)) }

func (v *vectors) ifPositive(x, yes, no vec) vec {
	return v.choose(v.greater(x, v.zero(), false), yes, no)
}

// greater returns the mask of the lanes in which a > b, as floats or as signed integers.
func (v *vectors) greater(a, b vec, integers bool) op {
	var mask op = v.YMM()
	if v.wide() {
		mask = v.K()
	}
	if integers {
		v.VPCMPGTD(b, a, mask)
	} else {
		const greaterOrderedQuiet = 0x1e
		v.VCMPPS(operand.U8(greaterOrderedQuiet), b, a, mask)
	}
	return mask
}

func (v *vectors) choose(mask op, yes, no vec) vec { return v.chooseInto(v.fresh(), mask, yes, no) }

// chooseInto spares registers, as avo takes a masked instruction to read its destination.
func (v *vectors) chooseInto(r vec, mask op, yes, no vec) vec {
	if v.wide() {
		v.VBLENDMPS(yes, no, mask, r)
	} else {
		v.VBLENDVPS(mask, yes, no, r)
	}
	return r
}

// partial is the first lanes of a vector. Where it is nil, the vector is whole.
type partial struct {
	count gp
	mask  op
}

func (v *vectors) firstLanes(n gp) *partial {
	count, ramp := v.XMM(), v.fresh()
	v.VMOVQ(n, count)
	v.VMOVUPS(v.ramp, ramp)
	return &partial{n, v.greater(v.broadcast(count), ramp, true)}
}

// load leaves zeros in the lanes that it does not read.
func (v *vectors) load(from mem, part *partial) vec {
	r := v.fresh()
	switch {
	case part == nil:
		v.VMOVUPS(from, r)
	case v.wide():
		v.VMOVUPS_Z(from, part.mask, r)
	default:
		v.VMASKMOVPS(from, part.mask, r)
	}
	return r
}

func (v *vectors) store(to mem, part *partial, x vec) {
	switch {
	case part == nil:
		v.VMOVUPS(x, to)
	case v.wide():
		v.VMOVUPS(x, part.mask, to)
	default:
		v.storePieces(to, part.count, x)
	}
}

// storePieces writes four, two and one floats, as the bits of count say. AVX2's masked store is slow on AMD's processors.
func (v *vectors) storePieces(to mem, count gp, x vec) {
	at, rest := v.GP64(), v.unary(v.VMOVAPS, x)
	v.LEAQ(to, at)
	piece := func(floats int, body func(to mem)) {
		skip := v.label("skip")
		v.TESTQ(operand.U32(floats), count)
		v.JZ(skip)
		body(mem{Base: at})
		v.Label(string(skip))
	}
	piece(4, func(to mem) {
		v.VMOVUPS(rest.AsX(), to)
		v.VEXTRACTF128(operand.U8(1), rest, rest.AsX())
		v.ADDQ(operand.U8(16), at)
	})
	piece(2, func(to mem) {
		v.VMOVLPS(rest.AsX(), to)
		v.VMOVHLPS(rest.AsX(), rest.AsX(), rest.AsX())
		v.ADDQ(operand.U8(8), at)
	})
	piece(1, func(to mem) { v.VMOVSS(rest.AsX(), to) })
}

// fold combines all lanes of x into the lowest, overwriting x.
func (v *vectors) fold(instruction func(...op), x vec) reg.Register {
	other := v.fresh()
	if v.wide() {
		v.VEXTRACTF32X8(operand.U8(1), x, other.AsY())
		instruction(other.AsY(), x.AsY(), x.AsY())
	}
	v.VEXTRACTF128(operand.U8(1), x.AsY(), other.AsX())
	instruction(other.AsX(), x.AsX(), x.AsX())
	v.VMOVHLPS(x.AsX(), x.AsX(), other.AsX())
	instruction(other.AsX(), x.AsX(), x.AsX())
	v.VMOVSHDUP(x.AsX(), other.AsX())
	instruction(other.AsX(), x.AsX(), x.AsX())
	return x.AsX()
}
