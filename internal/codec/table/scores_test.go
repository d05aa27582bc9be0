package table_test

import (
	"fmt"
	"math"
	"path/filepath"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/curbench-go/curbench/internal/codec/table"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
)

func TestScoresAsUsersSaveThem(t *testing.T) {
	read := func(content, column string) (map[string]float64, error) {
		return table.ReadScores(filepath.Join(testenv.Folder(t, map[string]string{"f": content}), "f"), column)
	}
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("id\tlength\r\n1\t0.5\r\nb\t2\r\n")
	for _, content := range []string{
		"id,length\n1,0.5\nb,2", "\ufeffID;Length\r\n1;0,5\r\n;\r\nb;2\r\n", "My scores\n\n length , id \n0.5, 1\n2,\"b\"\n,c\n", utf16,
	} {
		if got, err := read(content, "LENGTH"); err != nil || fmt.Sprint(got) != "map[1:0.5 b:2]" {
			t.Errorf("%q gives %v, %v", content, got, err)
		}
	}
	for content, want := range map[string]string{
		"1,0.5\n": "no header", "id,a,b\n": "set column", "id,a\n1,2\n1,3\n": `line 3: the id "1" has two`, "id,a\n1,NaN\n": "line 2", "id,a\n1,0,5\n": "3 fields",
	} {
		_, err := read(content, "")
		testenv.WantError(t, err, want)
	}
}

func FuzzScores(f *testing.F) {
	f.Add("title\nID;score\n1;0,5\n\"2\";3\n")
	f.Fuzz(func(t *testing.T, content string) {
		scores, _ := table.ReadScores(filepath.Join(testenv.Folder(t, map[string]string{"a.csv": content}), "a.csv"), "")
		for id, score := range scores {
			if math.IsNaN(score) || math.IsInf(score, 0) {
				t.Errorf("%q has the score %v", id, score)
			}
		}
	})
}
