package cli_test

import (
	"bufio"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"testing"

	"github.com/curbench-go/curbench/internal/testkit/testenv"
)

// On Windows only a signal that is caught spares a process, and Linux tells which are.
func TestTheLoopCatchesAnInterruptAndGoesOn(t *testing.T) {
	loop := exec.CommandContext(t.Context(), "curbench", "loop")
	in, err := loop.StdinPipe()
	testenv.Must(t, err)
	out, err := loop.StdoutPipe()
	testenv.Must(t, err)
	testenv.Must(t, loop.Start())
	lines := bufio.NewScanner(out)
	lines.Scan() // the greeting has begun

	status := testenv.Read(t, "/proc", strconv.Itoa(loop.Process.Pid), "status")
	const interrupt = 1 << 1
	caught, _ := strconv.ParseUint(regexp.MustCompile(`SigCgt:\s*(\w+)`).FindStringSubmatch(status)[1], 16, 64)
	if caught&interrupt == 0 {
		t.Error("the interrupt is not caught")
	}
	testenv.Must(t, loop.Process.Signal(os.Interrupt))
	testenv.Must(t, in.Close())
	testenv.Must(t, loop.Wait())
}
