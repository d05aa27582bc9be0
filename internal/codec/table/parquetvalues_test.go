package table

import (
	"strconv"
	"testing"
)

func TestHalves(t *testing.T) {
	for bits, want := range map[uint16]string{
		0x0000: "0", 0x3c00: "1", 0xc100: "-2.5", 0x2e66: "0.1", 0x3555: "0.3333", 0x7bff: "65504",
		0x0001: "0.00000006", 0x7c00: "+Inf", 0x7e00: "",
	} {
		if got := halfText(bits); got != want {
			t.Errorf("%#04x gives %q, not %q", bits, got, want)
		}
	}
	last := -1.0
	for bits := range uint16(0x7c00) {
		value, err := strconv.ParseFloat(halfText(bits), 64)
		if err != nil || value <= last {
			t.Fatalf("%#04x gives %v after %v", bits, value, last)
		}
		last = value
	}
}
