// Package download fetches a file over HTTP, with resumption, and puts it in place only when it is whole.
package download

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/curbench-go/curbench/internal/disk/filelock"
)

const (
	attempts = 3
	patience = time.Minute // without a byte
)

// File describes a download.
type File struct {
	URL, Path string
	Header    http.Header
	// SHA256, unless empty, is the checksum that the file must have.
	SHA256 string
	// Name is what Progress calls the file. The default is the last part of Path.
	Name string
	// Check, if not nil, is given the path of the complete download, and may refuse it.
	Check    func(path string) error
	Progress func(task string, done, total int64)
}

// transient marks a transfer that broke after some bytes, and is worth resuming.
type transient struct{ error }

// Fetch downloads the file unless it is there. What arrives goes to Path + ".part", from which a later
// call resumes. Processes that want the same file take turns.
func (f File) Fetch(ctx context.Context) error {
	lock := f.Path + ".lock"
	unlock, err := filelock.Wait(ctx, lock)
	if err != nil {
		return err
	}
	defer unlock()
	if _, err := os.Stat(f.Path); err == nil {
		return nil
	}

	part := f.Path + ".part"
	transfer := func() error { return f.transfer(ctx, part) }
	err = Retry(ctx, f.Progress, transfer)
	for try := 1; try < attempts && errors.As(err, new(transient)) && ctx.Err() == nil; try++ {
		err = Retry(ctx, f.Progress, transfer)
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err != nil {
		return err
	}
	if err := f.verify(part); err != nil {
		return errors.Join(err, os.Remove(part))
	}
	if err := os.Rename(part, f.Path); err != nil {
		return err
	}
	// Whoever still waits on the lock, or makes a new one, finds the file in place.
	_ = os.Remove(lock)
	return nil
}

func (f File) transfer(ctx context.Context, part string) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(patience, func() { cancel(fmt.Errorf("nothing came for %v", patience)) })
	defer watchdog.Stop()

	request, err := http.NewRequestWithContext(ctx, http.MethodGet, f.URL, nil)
	if err != nil {
		return err
	}
	maps.Copy(request.Header, f.Header)
	request.Header.Set("Accept-Encoding", "identity")
	var done int64
	if info, err := os.Stat(part); err == nil && info.Size() > 0 {
		done = info.Size()
		request.Header.Set("Range", fmt.Sprintf("bytes=%d-", done))
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return errors.Unwrap(err)
	}
	defer response.Body.Close()

	mode := os.O_APPEND
	switch response.StatusCode {
	case http.StatusOK:
		mode, done = os.O_TRUNC, 0
	case http.StatusPartialContent:
	case http.StatusRequestedRangeNotSatisfiable:
		return nil // the part is complete, or wrong, which verify tells
	default:
		return Refusal(response)
	}
	total := int64(-1)
	if response.ContentLength >= 0 {
		total = done + response.ContentLength
	}
	out, err := os.OpenFile(part, os.O_WRONLY|os.O_CREATE|mode, 0o644)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, io.TeeReader(response.Body, counter(func(n int) {
		watchdog.Reset(patience)
		done += int64(n)
		if f.Progress != nil {
			f.Progress("downloading "+cmp.Or(f.Name, filepath.Base(f.Path)), done, total)
		}
	})))
	if err != nil {
		err = transient{fmt.Errorf("the transfer stopped after %d bytes: %w", done, err)}
	}
	return errors.Join(err, out.Close())
}

type counter func(n int)

func (c counter) Write(p []byte) (int, error) {
	c(len(p))
	return len(p), nil
}

func (f File) verify(part string) error {
	file, err := os.Open(part)
	if err != nil {
		return err
	}
	defer file.Close()
	start := make([]byte, 512)
	n, _ := file.ReadAt(start, 0)
	if strings.HasPrefix(http.DetectContentType(start[:n]), "text/html") {
		return fmt.Errorf("the server sent a web page, which begins %.80q", strings.Join(strings.Fields(string(start[:n])), " "))
	}
	if f.SHA256 != "" {
		h := sha256.New()
		size, err := io.Copy(h, file)
		if err != nil {
			return err
		}
		if sum := hex.EncodeToString(h.Sum(nil)); sum != f.SHA256 {
			return fmt.Errorf("the %d bytes that came have the SHA-256 %s, not %s", size, sum, f.SHA256)
		}
	}
	if f.Check != nil {
		return f.Check(part)
	}
	return nil
}
