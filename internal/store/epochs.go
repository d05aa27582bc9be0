package store

import (
	"encoding/json"
	"io"
	"time"

	"github.com/curbench-go/curbench/train"
)

// EpochLog keeps epochs.jsonl current while the run trains.
type EpochLog struct {
	Folder    Folder
	unwritten []train.Epoch // the whole history, if the file lacks its end
	written   time.Time
}

// Update writes at most once a second, since replacing the file can take longer than a small epoch.
func (l *EpochLog) Update(history []train.Epoch) error {
	l.unwritten = history
	if time.Since(l.written) < time.Second {
		return nil
	}
	return l.Flush()
}

// Flush writes what Update has not.
func (l *EpochLog) Flush() error {
	history := l.unwritten
	if history == nil {
		return nil
	}
	l.unwritten = nil
	l.written = time.Now()
	return l.Folder.WriteEpochs(history)
}

// WriteEpochs replaces epochs.jsonl.
func (f Folder) WriteEpochs(history []train.Epoch) error {
	return f.Write(Epochs, func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		for _, epoch := range history {
			if err := encoder.Encode(epoch); err != nil {
				return err
			}
		}
		return nil
	})
}
