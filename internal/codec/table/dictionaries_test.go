package table_test

import (
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/curbench-go/curbench/internal/codec/relabel"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
)

// The rows make two groups in the copy. No category comes in its order, and some do not come at all.
const frame = `
import sys
import pandas as pd
def ordered(values, categories):
    return pd.Categorical(values * 35_000, categories, ordered=True)
frame = pd.DataFrame({
    "size": ordered(["large", "small"], ["tiny", "small", "large"]),
    "gap": ordered([None, "b"], ["c", "b", "a"]),
    "town": ["Ulm", "Rome"] * 35_000,
    "label": ordered(["high", "low"], ["low", "middle", "high"]),
})
`

func TestCorrectedParquetKeepsPandasCategories(t *testing.T) {
	python := testenv.Python(t)
	path := filepath.Join(t.TempDir(), "a.parquet")
	testenv.Run(t, exec.Command(python, "-c", frame+"frame.to_parquet(sys.argv[1], row_group_size=30_000)", path))
	copied := corrected(t, "a.parquet", testenv.Read(t, path), relabel.Changes{0: "middle", 1: relabel.Drop})
	const compare = `
frame.loc[0, "label"] = "middle"
pd.testing.assert_frame_equal(pd.read_parquet(sys.argv[1]), frame.drop(1).reset_index(drop=True))`
	folder := testenv.Folder(t, map[string]string{"a.parquet": copied})
	testenv.Run(t, exec.Command(python, "-c", frame+compare, filepath.Join(folder, "a.parquet")))
}
