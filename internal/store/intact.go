package store

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/curbench-go/curbench/internal/maths/floating"
	"github.com/curbench-go/curbench/internal/weights"
	"github.com/curbench-go/curbench/train"
)

// Intact returns the result of a finished run, unless one of its files is damaged. It leaves out the
// weights, which can be large, and are checked by what reads them.
func Intact(dir string) (*Result, error) {
	folder, result, err := OpenResult(dir)
	if err != nil {
		return nil, err
	}
	return result, folder.CheckFiles(result)
}

// CheckFiles finds the damage that Intact does.
func (o *Opened) CheckFiles(result *Result) error {
	if o.Sealed() {
		return o.Verify(Epochs, Examples, Predictions, Calibration, Model)
	}

	// Without checksums, only the files' form can be checked.
	err := o.EachEpoch(func(number int, line string) bool {
		var epoch train.Epoch
		return json.Unmarshal([]byte(line), &epoch) == nil && epoch.Epoch == number
	})
	if err != nil {
		return err
	}
	if _, _, err := o.ReadExamples(result.TrainSize); err != nil {
		return err
	}
	return o.ReadJSON(ModelCard, &Card{})
}

// CheckBest finds what ReadBest would, and reads the weights only where there is no checksum to go by.
func (o *Opened) CheckBest() error {
	if o.Sealed() && o.Has(Best) {
		return o.Verify(Best)
	}
	_, err := o.ReadBest()
	return err
}

// ReadExamples returns examples.csv as it is, and its lines below the header.
func (o *Opened) ReadExamples(examples int) (content []byte, lines [][]string, err error) {
	if content, err = o.Read(Examples); err != nil {
		return nil, nil, err
	}
	lines, err = csv.NewReader(bytes.NewReader(content)).ReadAll()
	whole := err == nil && len(lines) == 1+examples && bytes.HasSuffix(content, []byte("\n"))
	if !whole || !slices.Equal(lines[0], ExampleColumns) {
		reason := fmt.Sprintf("it is not the table of %d examples that the run wrote", examples)
		return nil, nil, o.Damaged(Examples, reason)
	}
	return content, lines[1:], nil
}

// ReadBest returns the best weights, unless they are damaged.
func (f Folder) ReadBest() (*weights.File, error) {
	if !f.Has(Best) {
		return nil, fmt.Errorf("the weights of %s were not kept; repeat its run with --rerun", f)
	}
	if err := f.Verify(Best); err != nil {
		return nil, err
	}
	best, err := weights.Read(f.Path(Best))
	if _, unreadable := errors.AsType[*fs.PathError](err); unreadable {
		return nil, err
	}
	if err != nil {
		return nil, f.Damaged(Best, "it is cut short, or is not a safetensors file")
	}
	for _, array := range best.Arrays {
		if !f.Sealed() && !floating.AllFinite(array.Values) {
			return nil, f.Damaged(Best, "some of its weights are not numbers")
		}
	}
	return best, nil
}
