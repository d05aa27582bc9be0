package run

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/curbench-go/curbench/internal/store"
	"github.com/curbench-go/curbench/train"
)

// Intact returns the result of a finished run, unless one of its files is damaged. It leaves out the
// weights, which can be large, and are checked by what reads them.
func Intact(dir string) (*Result, error) {
	folder, result, err := Open(dir)
	if err != nil {
		return nil, err
	}
	return result, checkFiles(folder, result)
}

func checkFiles(folder *store.Opened, result *Result) error {
	if folder.Sealed() {
		return folder.Verify(store.Epochs, store.Examples, store.Model)
	}

	// Without checksums, only the files' form can be checked.
	err := folder.EachEpoch(func(number int, line string) bool {
		var epoch train.Epoch
		return json.Unmarshal([]byte(line), &epoch) == nil && epoch.Epoch == number
	})
	if err != nil {
		return err
	}
	if _, _, err := readExamples(folder, result.TrainSize); err != nil {
		return err
	}
	return folder.ReadJSON(store.ModelCard, &store.Card{})
}

// checkBest finds what readBest would, and reads the weights only where there is no checksum to go by.
func checkBest(folder *store.Opened) error {
	if folder.Sealed() && folder.Has(store.Best) {
		return folder.Verify(store.Best)
	}
	_, err := readBest(folder.Folder)
	return err
}

// readExamples returns examples.csv as it is, and its lines below the header.
func readExamples(folder *store.Opened, examples int) (content []byte, lines [][]string, err error) {
	if content, err = folder.Read(store.Examples); err != nil {
		return nil, nil, err
	}
	lines, err = csv.NewReader(bytes.NewReader(content)).ReadAll()
	whole := err == nil && len(lines) == 1+examples && bytes.HasSuffix(content, []byte("\n"))
	if !whole || !slices.Equal(lines[0], exampleColumns) {
		reason := fmt.Sprintf("it is not the table of %d examples that the run wrote", examples)
		return nil, nil, folder.Damaged(store.Examples, reason)
	}
	return content, lines[1:], nil
}
