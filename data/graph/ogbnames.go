package graph

import (
	"encoding/json"
	"fmt"
	"io"
	"strconv"
)

// ogbNamesFile is our addition to OGB's format, which has only numbers.
const ogbNamesFile = "mapping/names.json"

// ogbNames says what the user calls each graph and each class. Without a list they keep their numbers.
type ogbNames struct {
	IDs     []string `json:"ids"`
	Classes []string `json:"classes"`
}

func (r *ogbReader) readNames() error {
	if !r.Has(ogbNamesFile) {
		return nil
	}
	return r.Stream(ogbNamesFile, func(content io.Reader) error {
		if err := json.NewDecoder(content).Decode(&r.names); err != nil {
			return fmt.Errorf("%s: %w", r.Where(ogbNamesFile), err)
		}
		if r.names.IDs == nil {
			return nil
		}
		return r.expect(ogbNamesFile, len(r.names.IDs), len(r.nodeCounts), "graphs")
	})
}

func (n ogbNames) id(graph int) string {
	if n.IDs == nil {
		return strconv.Itoa(graph)
	}
	return n.IDs[graph]
}

func (n ogbNames) class(number int) (string, error) {
	if n.Classes == nil {
		return strconv.Itoa(number), nil
	}
	if number < 0 || number >= len(n.Classes) {
		return "", fmt.Errorf("the class %d has no name in %s", number, ogbNamesFile)
	}
	return n.Classes[number], nil
}
