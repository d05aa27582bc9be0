package main

import (
	"fmt"
	"regexp"
	"strconv"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
)

const pairSignature = "(dst, src []float32, rows, cols, dstStride, srcStride int)"

// generateBF16 emits the kernels of productbf16.go, for AVX512-BF16.
func generateBF16() *file {
	v := &vectors{file: newFile(), name: "BF16", lanes: 16, panel: 4}
	v.constants()
	v.products(v.dotPairs)
	v.routine("bf16PairAcross", pairSignature, v.pairAcross)
	v.routine("bf16PairDown", pairSignature, v.pairDown)
	return v.file
}

// dotPairs adds to each float of its last operand the dot product of two pairs.
func (v *vectors) dotPairs(operands ...op) {
	v.Instruction(&ir.Instruction{
		Opcode: "VDPBF16PS", Operands: operands, Inputs: operands, Outputs: operands[2:],
	})
}

// narrow returns the 32 values of two vectors as bfloat16.
func (v *vectors) narrow(first, second vec) vec {
	r := v.fresh()
	operands := []op{first, second, r}
	v.Instruction(&ir.Instruction{
		Opcode: "VCVTNE2PS2BF16", Operands: operands, Inputs: operands[:2], Outputs: operands[2:],
	})
	return r
}

var bf16Instruction = regexp.MustCompile(`(VDPBF16PS|VCVTNE2PS2BF16) +Z(\d+), Z(\d+), Z(\d+)`)

// encodeBF16 writes as bytes the two instructions that Go's assembler does not know.
func encodeBF16(assembly []byte) []byte {
	return bf16Instruction.ReplaceAllFunc(assembly, func(text []byte) []byte {
		words := bf16Instruction.FindStringSubmatch(string(text))
		number := func(i int) int { return must(strconv.Atoi(words[i])) }
		rm, vvvv, reg := number(2), number(3), number(4)
		prefix, opcode := 0b10, 0x52 // EVEX.512.F3.0F38.W0 52
		if words[1] == "VCVTNE2PS2BF16" {
			prefix, opcode = 0b11, 0x72 // EVEX.512.F2.0F38.W0 72
		}
		// EVEX holds the upper bits of the registers, and all of vvvv, inverted.
		not := func(register, bit int) int { return ^register >> bit & 1 }
		p0 := not(reg, 3)<<7 | not(rm, 4)<<6 | not(rm, 3)<<5 | not(reg, 4)<<4 | 0b10
		p1 := (^vvvv&15)<<3 | 0b100 | prefix
		p2 := 0b10<<5 | not(vvvv, 4)<<3
		modRM := 0b11<<6 | (reg&7)<<3 | rm&7
		return fmt.Appendf(nil, "LONG $0x%02x%02x%02x62; WORD $0x%02x%02x // %s", p2, p1, p0, modRM, opcode, text)
	})
}

func (v *vectors) pairAcross() {
	s, cols := v.slices("dst src"), v.word(v.Param("cols"))
	dstStride, srcStride := v.word(v.Param("dstStride")), v.word(v.Param("srcStride"))

	// A vector of pairs takes two of floats. Of a row's last, any may be partial.
	rest := v.copyOf(cols)
	v.ANDQ(operand.U8(2*v.lanes-1), rest)
	v.SHRQ(operand.U8(5), cols)
	count := v.GP64()
	first := v.firstLanes(rest)
	v.LEAQ(mem{Base: rest, Disp: -v.lanes}, count)
	second := v.firstLanes(count)
	v.LEAQ(mem{Base: rest, Disp: 1}, count)
	v.SHRQ(operand.U8(1), count)
	pairs := v.firstLanes(count)

	v.repeat(v.word(v.Param("rows")), func() {
		to, from := v.copyOf(s["dst"]), v.copyOf(s["src"])
		convert := func(first, second, pairs *partial) {
			v.store(v.nth(to, 0), pairs, v.narrow(v.load(v.nth(from, 0), first), v.load(v.nth(from, 1), second)))
		}
		v.repeat(v.copyOf(cols), func() {
			convert(nil, nil, nil)
			v.ADDQ(operand.U32(4*v.lanes), to)
			v.ADDQ(operand.U32(8*v.lanes), from)
		})
		v.unlessZero(rest, func() { convert(first, second, pairs) })
		v.advance(s, "dst", dstStride)
		v.advance(s, "src", srcStride)
	})
}

func (v *vectors) pairDown() {
	// The order that takes a value from each half of a vector in turn.
	table := v.StaticGlobal("inTurn")
	v.DataAttributes(attr.RODATA | attr.NOPTR)
	for i := range v.lanes {
		v.AppendDatum(operand.U32(i | (v.lanes+i)<<16))
	}
	inTurn := v.load(table, nil)

	s, rows, cols := v.slices("dst src"), v.word(v.Param("rows")), v.word(v.Param("cols"))
	dstStride, srcStride := v.word(v.Param("dstStride")), v.word(v.Param("srcStride"))
	row := func(second func(c cursor) vec) {
		v.sweep(s, cols, 4, func(c cursor) {
			c.set("dst", v.binary(v.VPERMW, inTurn, v.narrow(c.get("src"), second(c))))
		})
	}
	s["below"] = v.copyOf(s["src"])
	v.advance(s, "below", srcStride)
	pairs := v.copyOf(rows)
	v.SHRQ(operand.U8(1), pairs)
	v.repeat(pairs, func() {
		row(func(c cursor) vec { return c.get("below") })
		v.advance(s, "dst", dstStride)
		v.advance(s, "src src below below", srcStride)
	})
	v.ANDQ(operand.U8(1), rows)
	v.unlessZero(rows, func() { row(func(cursor) vec { return v.zero() }) })
}
