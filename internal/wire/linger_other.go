//go:build !linux

package wire

import (
	"io"
	"os"
)

// Lingering returns the pipe as it is.
func Lingering(pipe *os.File) io.Reader { return pipe }
