package audit_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/curbench-go/curbench"
	"github.com/curbench-go/curbench/audit"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
)

// slipped returns the rows of a copy of blobs whose labels are not their classes.
func slipped(t *testing.T, path string) (rows []int) {
	for row, line := range strings.Split(testenv.Read(t, path), "\n")[1:] {
		if !strings.HasSuffix(line, fmt.Sprint("k", row%3)) {
			rows = append(rows, row)
		}
	}
	return rows
}

func heldOutFlags(r *audit.Result) (rows []int) {
	for _, e := range r.Examples {
		if row, _ := strconv.Atoi(e.ID); e.Flagged && e.Split != "train" {
			rows = append(rows, row)
		}
	}
	return slices.Sorted(slices.Values(rows))
}

func TestSuggestionsMustBeAcceptedAndSpareHeldOutLabels(t *testing.T) {
	config := tableOf(t, blobs(150, everyTenth))
	files := audit.Files{Cleaned: filepath.Join(t.TempDir(), "copy.csv")}
	_, err := audit.Run(t.Context(), config, files, options(t))
	testenv.WantError(t, err, "--decisions", "--accept-suggestions")

	files.AcceptSuggestions = true
	files.Decisions = []string{file(t, "a.csv", "id,decision\n0,keep")}
	want := heldOutFlags(run(t, config, files))
	if len(want) == 0 {
		t.Fatal("no held-out label is flagged")
	}
	if got := slipped(t, files.Cleaned); !slices.Equal(got, slices.Compact(append([]int{0}, want...))) {
		t.Errorf("the rows %v are left wrong, and not 0 and %v", got, want)
	}
}

func TestAWeakJudgeChangesNothing(t *testing.T) {
	stream := rand.New(rand.NewPCG(1, 1))
	config := tableOf(t, blobs(150, func(_, _ int) int { return stream.IntN(3) }))
	files := audit.Files{Cleaned: filepath.Join(t.TempDir(), "copy.csv"), AcceptSuggestions: true}
	_, err := audit.Run(t.Context(), config, files, options(t))
	testenv.WantError(t, err, "too weak")
	if _, err := os.Stat(files.Cleaned); err == nil {
		t.Error("there is a copy")
	}
}

func TestTheAuditsCSVCountsOnlyOnceItIsEdited(t *testing.T) {
	config := tableOf(t, blobs(150, everyTenth))
	r := run(t, config, audit.Files{})
	cleanBy := func(config curbench.Config) (string, error) {
		var printed strings.Builder
		testenv.Must(t, r.WriteCSV(&printed))
		path := filepath.Join(t.TempDir(), "copy.csv")
		_, err := audit.Clean(t.Context(), config, file(t, "a.csv", printed.String()), path, options(t))
		return path, err
	}
	_, err := cleanBy(config)
	testenv.WantError(t, err, "no person's decision")

	want := heldOutFlags(r)
	first := slices.IndexFunc(r.Examples, func(e audit.Example) bool { return e.Flagged && e.Split == "train" })
	r.Examples[first].Flagged = false
	kept, _ := strconv.Atoi(r.Examples[first].ID)
	path, err := cleanBy(config)
	testenv.Must(t, err)
	if got := slipped(t, path); !slices.Equal(got, slices.Sorted(slices.Values(append(want, kept)))) {
		t.Errorf("the rows %v are left wrong, and not %d and %v", got, kept, want)
	}

	r.Examples[first].Doubt /= 2
	_, err = cleanBy(config)
	testenv.WantError(t, err, "another doubt")
}

func TestAllFilesOfDecisionsCount(t *testing.T) {
	config := tableOf(t, blobs(30, everyTenth))
	first := file(t, "a.csv", "id,decision,new_label\n0,relabel,k0\n20,skip,")
	path := filepath.Join(t.TempDir(), "copy.csv")
	_, err := audit.Clean(t.Context(), config, first, path, options(t), file(t, "b.csv", "id,decision\n0,drop"))
	testenv.WantError(t, err, "b.csv, line 2", "two different decisions")
	_, err = audit.Clean(t.Context(), config, first, path, options(t), file(t, "b.csv", "id,decision,new_label\n10,relabel,k1"))
	testenv.Must(t, err)
	if got := slipped(t, path); !slices.Equal(got, []int{20}) {
		t.Errorf("the rows %v are left wrong", got)
	}
}

func TestRowNumbersHoldOnlyForTheFileThatWasAudited(t *testing.T) {
	lines := blobs(60, everyTenth)
	config, here := tableOf(t, lines), options(t)
	r, err := audit.Run(t.Context(), config, audit.Files{}, here)
	testenv.Must(t, err)
	var printed strings.Builder
	testenv.Must(t, r.WriteCSV(&printed))
	version := printed.String()[strings.LastIndex(printed.String(), ",")+1:]
	named := file(t, "named.csv", "id,label,decision,data_version\n4,k1,drop,"+version)
	byHand := file(t, "hand.csv", "id,label,decision\n4,k1,drop")
	testenv.Must(t, os.Chtimes(byHand, time.Time{}, time.Now().Add(-time.Minute)))
	clean := func(decisions string, options curbench.Options) error {
		_, err := audit.Clean(t.Context(), config, decisions, filepath.Join(t.TempDir(), "copy.csv"), options)
		return err
	}
	testenv.Must(t, errors.Join(clean(named, here), clean(byHand, here)))

	// Row 4 is then another example with the same label.
	testenv.Must(t, os.WriteFile(config.Data, []byte(strings.Join(slices.Delete(lines, 1, 4), "\n")), 0o666))
	testenv.WantError(t, clean(named, options(t)), "has changed since it was audited")
	testenv.WantError(t, clean(byHand, here), "has changed since it was audited")
	_, err = audit.Run(t.Context(), config, audit.Files{}, here)
	testenv.Must(t, err)
	testenv.WantError(t, clean(byHand, here), "has changed since it was audited")
	testenv.Must(t, clean(file(t, "new.csv", "id,label,decision\n1,k1,drop"), here))
}
