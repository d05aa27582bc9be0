package table_test

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/curbench-go/curbench/internal/codec/table"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
)

func TestARowThatIsMostlyGapsIsNoHeader(t *testing.T) {
	dir := testenv.Folder(t, map[string]string{"votes.csv": "a,b,c,d,party\nn,y,n,n,left\n,,y,,right\nn,n,y,y,left\n"})
	hasYAndAGap := func(names []string) bool { return slices.Contains(names, "y") && slices.Contains(names, "") }
	f, err := table.Open(filepath.Join(dir, "votes.csv"), table.Options{}, hasYAndAGap)
	testenv.Must(t, err)
	defer f.Close()
	if f.Header[0] != "a" {
		t.Errorf("the header is %q", f.Header)
	}
}
