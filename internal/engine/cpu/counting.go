//go:build counting

package cpu

import (
	"fmt"
	"os"
)

// reportMultiplications says how many the dense products did. bench/speed.py takes the share of the
// processor's peak from that.
func (c *CPU) reportMultiplications() {
	total := 0
	for _, w := range c.pool.workers {
		total += w.multiplications
	}
	fmt.Fprintln(os.Stderr, "multiplications:", total)
}
