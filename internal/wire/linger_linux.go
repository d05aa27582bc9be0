package wire

import (
	"io"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// Lingering returns a reader that watches a pipe for a moment before it sleeps. In a virtual machine,
// waking an idle core takes longer than a whole step of a small model.
func Lingering(pipe *os.File) io.Reader { return lingering{pipe} }

type lingering struct{ pipe *os.File }

func (l lingering) Read(p []byte) (int, error) {
	const moment = 2 * time.Millisecond
	watched := []unix.PollFd{{Fd: int32(l.pipe.Fd()), Events: unix.POLLIN}}
	for start := time.Now(); time.Since(start) < moment; {
		if ready, _ := unix.Poll(watched, 0); ready != 0 {
			break
		}
		_, _, _ = unix.RawSyscall(unix.SYS_SCHED_YIELD, 0, 0, 0) // the client's own threads go first
	}
	return l.pipe.Read(p)
}
