package filelock_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/curbench-go/curbench/internal/disk/filelock"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
)

// NFS refuses an exclusive lock on a file that is only open for reading.
func TestTheLockIsOpenForWriting(t *testing.T) {
	unlock, err := filelock.Try(filepath.Join(t.TempDir(), ".lock"))
	testenv.Must(t, err)
	defer unlock()

	links, _ := filepath.Glob("/proc/self/fd/*")
	for _, link := range links {
		if target, _ := os.Readlink(link); !strings.HasSuffix(target, "/.lock") {
			continue
		}
		var descriptor uintptr
		_, _ = fmt.Sscan(filepath.Base(link), &descriptor)
		flags, err := unix.FcntlInt(descriptor, unix.F_GETFL, 0)
		testenv.Must(t, err)
		if flags&unix.O_ACCMODE == unix.O_RDONLY {
			t.Error("the lock is open for reading alone")
		}
		return
	}
	t.Error("no lock is open")
}
