package store

import (
	"fmt"
	"strings"

	"github.com/curbench-go/curbench/internal/disk/atomicfile"
)

// Opened is a finished run whose record and checksums have been read, for reading several of its files.
type Opened struct {
	Folder
	Record Record
	sums   checksums
}

// Open reads the run.json of a finished run.
func (f Folder) Open() (o *Opened, err error) {
	if err := f.RequireFinished(); err != nil {
		return nil, err
	}
	o = &Opened{Folder: f}
	if o.sums, err = f.checksums(); err != nil {
		return nil, err
	}
	if err := o.ReadJSON(ConfigFile, &o.Record); err != nil {
		return nil, err
	}
	if o.Record.BatchSize < 1 && !o.Record.Outside {
		return nil, f.Damaged(ConfigFile, "it has no batch size")
	}
	return o, nil
}

// Read is Folder.Read with the checksums at hand.
func (o *Opened) Read(name string) ([]byte, error) { return o.read(name, o.sums) }

// ReadJSON is Folder.ReadJSON with the checksums at hand.
func (o *Opened) ReadJSON(name string, value any) error { return o.readJSON(name, value, o.sums) }

// Verify is Folder.Verify with the checksums at hand.
func (o *Opened) Verify(names ...string) error { return o.verify(names, o.sums) }

// Hash returns the SHA-256 of a file that has been verified.
func (o *Opened) Hash(name string) (string, error) {
	if sum, listed := o.sums[name]; listed {
		return sum, nil
	}
	return atomicfile.Hash(o.Path(name))
}

// EachEpoch gives the lines of epochs.jsonl, numbered from 1, to a function that says whether each is sound.
// There must be one for each of the run's epochs, though a refit may end sooner.
func (o *Opened) EachEpoch(sound func(number int, line string) bool) error {
	content, err := o.Read(Epochs)
	if err != nil {
		return err
	}
	lacking := fmt.Sprintf("it does not hold the %d epochs", o.Record.Epochs)
	number := 0
	for line := range strings.Lines(string(content)) {
		number++
		if !sound(number, line) {
			return o.Damaged(Epochs, fmt.Sprintf("%s, since line %d is not that epoch's", lacking, number))
		}
	}
	if stopsEarly := o.Record.Refit && number > 0; number != o.Record.Epochs && !stopsEarly {
		return o.Damaged(Epochs, lacking)
	}
	return nil
}
