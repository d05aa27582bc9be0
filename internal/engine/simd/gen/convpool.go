package main

import (
	"math/bits"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/operand"
)

const planeChannels = 6

// poolPlanes keeps the four pixels of a vector of windows in registers, for as many channels as fit.
func (v *vectors) poolPlanes() {
	together := planeChannels * v.lanes / 16
	v.kernel("PoolPlanes", "(p *Planes)", func() {
		field := v.fieldsOf("p")
		for first := 0; first < planeChannels; first += together {
			line, at := v.word(field("Image").Base()), v.GP64()
			v.IMUL3Q(operand.U32(first), v.word(field("Plane")), at)
			v.repeat(v.word(field("Down")), func() {
				left, last := v.GP64(), v.word(field("Across"))
				v.XORQ(left, left)
				v.DECQ(last)
				v.while(left, last, func() {
					upper, lower := v.GP64(), v.stride(field("Lower"))
					v.LEAQ(mem{Base: line, Index: left, Scale: 4}, upper)
					v.ADDQ(upper, lower)
					weights := v.word(field("Weights").Base())
					v.ADDQ(operand.U8(4*first), weights)
					taps, count := v.word(field("Taps").Base()), v.word(field("Taps").Len())
					sums := v.sumTaps(together, upper, lower, weights, taps, count)

					to := v.copyOf(at)
					v.ADDQ(left, to)
					for _, pixels := range sums {
						largest := v.largestOf(pixels)
						v.store(mem{Base: v.word(field("Values").Base()), Index: to, Scale: 4}, nil, largest)
						choice := v.firstOf(pixels, largest)
						v.store(mem{Base: v.word(field("Choices").Base()), Index: to, Scale: 4}, nil, choice)
						v.ADDQ(v.word(field("Plane")), to)
					}
					v.ADDQ(operand.U8(v.lanes), left)
				})
				v.ADDQ(v.word(field("Across")), at)
				v.LEAQ(mem{Base: line, Index: v.word(field("Lower")), Scale: 8}, line)
			})
		}
	})
}

// sumTaps returns the convolution at a window's four pixels, for some channels. It uses up its last
// three arguments.
func (v *vectors) sumTaps(channels int, upper, lower, weights, taps, count gp) [][4]vec {
	sums := make([][4]vec, channels)
	for o := range sums {
		sums[o] = [4]vec{v.zero(), v.zero(), v.zero(), v.zero()}
	}
	v.SHRQ(operand.U8(1), count)
	v.repeat(count, func() {
		x, factors := v.fresh(), []vec{}
		for o := range sums {
			factors = append(factors, v.broadcast(mem{Base: weights, Disp: 4 * o}))
		}
		for side := range 2 {
			place := v.GP64()
			v.MOVLQSX(mem{Base: taps, Disp: 4 * side}, place)
			for down, line := range []gp{upper, lower} {
				v.VMOVUPS(mem{Base: line, Index: place, Scale: 4}, x)
				for o, factor := range factors {
					v.VFMADD231PS(x, factor, sums[o][2*down+side])
				}
			}
		}
		v.ADDQ(operand.U8(4*planeChannels), weights)
		v.ADDQ(operand.U8(4*2), taps)
	})
	return sums
}

// listChosen takes eight windows at a time, and moves those that count to the front of the vector.
func (v *vectors) listChosen() {
	// For each set of lanes that hold zero, the numbers of the others, a byte each.
	others := v.StaticGlobal("others")
	v.DataAttributes(attr.RODATA | attr.NOPTR)
	for zeros := range 256 {
		lanes, n := uint64(0), 0
		for rest := ^uint8(zeros); rest != 0; rest &= rest - 1 {
			lanes |= uint64(bits.TrailingZeros8(rest)) << (8 * n)
			n++
		}
		v.AppendDatum(operand.U64(lanes))
	}
	const signature = "(dy, choice, weight []float32, index, windows []int32, corners *[4]int32) int"
	v.routine("listChosen", signature, func() {
		s, table, n, zero := v.slices("dy choice weight index windows"), v.GP64(), v.GP64(), v.zero()
		v.LEAQ(others, table)
		v.XORQ(n, n)
		corners := v.YMM()
		v.VMOVUPS(mem{Base: v.word(v.Param("corners"))}, corners.AsX())
		i, last := v.GP64(), v.length("dy")
		v.XORQ(i, i)
		v.DECQ(last)
		v.while(i, last, func() {
			c := cursor{v: v, slices: s, index: i}
			d, pixels, isZero, order, zeros := c.get("dy"), v.YMM(), v.YMM(), v.YMM(), v.GP64()
			v.VPERMD(corners, v.round(c.get("choice")), pixels)
			pixels = v.addInt(pixels, c.get("windows"))
			v.VPCMPEQD(v.shiftLeft(d, 1), zero, isZero)
			v.VMOVMSKPS(isZero, zeros.As32())
			v.VPMOVZXBD(mem{Base: table, Index: zeros, Scale: 8}, order)
			v.VPERMD(d, order, d)
			v.VPERMD(pixels, order, pixels)
			v.VMOVUPS(d, mem{Base: s["weight"], Index: n, Scale: 4})
			v.VMOVUPS(pixels, mem{Base: s["index"], Index: n, Scale: 4})
			v.XORQ(operand.U32(255), zeros)
			v.POPCNTQ(zeros, zeros)
			v.ADDQ(zeros, n)
			v.ADDQ(operand.U8(8), i)
		})
		v.Store(n, v.ReturnIndex(0))
	})
}
