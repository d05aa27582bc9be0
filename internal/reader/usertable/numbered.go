package usertable

import (
	"strconv"
	"strings"

	"github.com/curbench-go/curbench/internal/codec/table"
)

// NumberedFiles lists the files whose examples have the numbers of their rows for ids.
func (t *Tables) NumberedFiles(id func(row int) string) (paths []string) {
	for _, file := range t.files {
		numbered := file.origin != nil
		for i := 0; numbered && i < len(file.origin.Rows); i++ {
			given := id(file.first + i)
			numbered = given[strings.LastIndex(given, ":")+1:] == strconv.Itoa(file.origin.Rows[i])
		}
		if parts := table.Parts(file.path); numbered && parts != nil {
			paths = append(paths, parts...)
		} else if numbered {
			paths = append(paths, file.path)
		}
	}
	return paths
}
