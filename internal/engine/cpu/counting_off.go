//go:build !counting

package cpu

func (*CPU) reportMultiplications() {}
