package review

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/curbench-go/curbench/internal/codec/table"
	"github.com/curbench-go/curbench/internal/disk/atomicfile"
	"github.com/curbench-go/curbench/internal/disk/filelock"
	"github.com/curbench-go/curbench/internal/reader/decisions"
	"github.com/curbench-go/curbench/internal/subject"
)

var errClosed = errors.New("the review has ended")

// ledger is the file of decisions. It changes only the lines that are decided on.
type ledger struct {
	path, version string
	subject       *subject.Subject
	// unlock is nil unless it may write.
	unlock func()

	reader *decisions.Reader
	sheet  *sheet
	// seen is the file as it was last read or written, or nil if there was none.
	seen fs.FileInfo
	// spoilt says that the sheet differs from the file, after a failure.
	spoilt bool
}

func openLedger(s *subject.Subject, request Request) (l *ledger, err error) {
	l = &ledger{path: request.Decisions, subject: s}
	if l.path == "" {
		l.path = defaultFile(s, request.Measure != nil)
	}
	if l.version, err = s.DecidedOn().Version(); err != nil || request.ReadOnly {
		return l, err
	}
	resolved, err := checkFile(s, l.path)
	if err != nil {
		return nil, err
	}
	lock := filepath.Join(s.Env.Store.CacheDir, "reviews", fmt.Sprintf("%.8x.lock", sha256.Sum256([]byte(resolved))))
	l.unlock, err = filelock.Try(lock)
	if errors.Is(err, filelock.ErrHeld) {
		return nil, fmt.Errorf("another review is writing %s; use its page or stop it, or give other --decisions", l.path)
	}
	if err != nil { // without a cache, a look at the file before each write must do
		l.unlock = func() {}
	}
	return l, nil
}

func (l *ledger) close() {
	if l.unlock != nil {
		l.unlock()
		l.unlock = nil
	}
}

func (l *ledger) writable() error {
	if l.unlock == nil {
		return errors.New("this review takes no answers, since it has ended or only puts questions")
	}
	return nil
}

func (l *ledger) isStale() bool {
	now, err := os.Stat(l.path)
	if err != nil || l.seen == nil {
		return (err == nil) != (l.seen != nil)
	}
	return !os.SameFile(now, l.seen) || now.Size() != l.seen.Size() || !now.ModTime().Equal(l.seen.ModTime())
}

// read returns the answers by their rows. After an error the ledger is as it was.
func (l *ledger) read() (map[int]subject.Answer, error) {
	info, err := os.Stat(l.path)
	switch {
	case errors.Is(err, fs.ErrNotExist) && l.seen != nil:
		return nil, fmt.Errorf("%s has been moved or deleted; put it back, or start the review again", l.path)
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return nil, err
	}
	reader, read := l.subject.NewReader(), newSheet()
	if info != nil && (info.Size() > 0 || !info.Mode().IsRegular()) {
		if err := reader.Read(l.path); err != nil {
			return nil, err
		}
		// To put questions, a file of any format will do.
		if lines, err := readSheet(l.path, reader); err == nil {
			read = lines
		} else if l.unlock != nil {
			return nil, err
		}
	}
	l.reader, l.sheet, l.seen, l.spoilt = reader, read, info, false
	return subject.AnswersOf(reader), nil
}

// write leaves a whole file, whenever the process is killed: it adds one short line, or else replaces the file.
func (l *ledger) write(e edit) error {
	if l.spoilt {
		if _, err := l.read(); err != nil {
			return err
		}
	}
	l.spoilt = true
	d, labels := l.subject.Dataset, l.reader.Labels()
	l.sheet.prepare(l.version)
	for _, row := range slices.Sorted(maps.Keys(e)) {
		if e[row] == nil {
			l.sheet.withdraw(row)
			continue
		}
		decision, newLabel := decisions.Words(e[row].Class, labels[row], d.Classes)
		l.sheet.put(row, map[string]string{
			"id":                    table.Cell(d.RowID(row)),
			"label":                 table.Cell(d.Classes[labels[row]]),
			"decision":              decision,
			"new_label":             table.Cell(newLabel),
			decisions.PurposeColumn: e[row].Purpose,
			decisions.VersionColumn: l.version,
		})
	}
	if err := l.save(l.sheet.unsaved()); err != nil {
		return err
	}
	l.spoilt = false
	l.seen, _ = os.Stat(l.path) // without it the next answer reads the file again
	return nil
}

func (l *ledger) save(content []byte, isWhole bool) error {
	if l.seen == nil && isWhole {
		return atomicfile.WriteOutput(l.path, content)
	}
	file, err := os.OpenFile(l.path, os.O_WRONLY|os.O_APPEND, 0) // a file that is write-protected is not replaced either
	if err != nil {
		return fmt.Errorf("cannot write the answer: %w", err)
	}
	if isWhole {
		_ = file.Close()
		return atomicfile.WriteOutput(l.path, content)
	}
	defer file.Close()
	if _, err = file.Write(content); err == nil {
		err = file.Sync()
	}
	if err != nil {
		_ = os.Truncate(l.path, l.seen.Size()) // a full disk may have taken a part
		return fmt.Errorf("cannot write the answer: %w", err)
	}
	return nil
}
