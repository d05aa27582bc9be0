package imagefile

import (
	"bytes"
	"io"
	"os"
)

// WithFile lends a file to a function. A small one is read at once, since decoders jump about.
func WithFile(path string, use func(*io.SectionReader) error) error {
	const small = 1 << 20
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if info.Size() > small {
		return use(io.NewSectionReader(file, 0, info.Size()))
	}
	content := make([]byte, info.Size())
	if _, err := io.ReadFull(file, content); err != nil {
		return err
	}
	return use(io.NewSectionReader(bytes.NewReader(content), 0, info.Size()))
}
