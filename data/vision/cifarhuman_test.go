package vision

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"testing"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
)

// The files' own clean labels stand in for the images. The counts are NumPy's.
func TestPublishedHumanLabels(t *testing.T) {
	const folder = "UCSC-REAL/cifar-10-100n/data/"
	originals := testenv.Unzip(t, testenv.Data(t), "real", "originals.zip")
	for file, wrong := range map[*humanFile]map[string]int{
		&cifar10N: {
			"human-aggregate": 4505, "human-worst": 20104,
			"human-random1": 8617, "human-random2": 9061, "human-random3": 8820,
		},
		&cifar100N: {"human": 20100},
	} {
		content := originals[folder+file.name]
		if sum := fmt.Sprintf("%x", sha256.Sum256([]byte(content))); sum != file.sha256 {
			t.Errorf("%s has the SHA-256 %s", file.name, sum)
		}
		store := data.Store{Dir: testenv.Folder(t, map[string]string{file.name: content}), Offline: true}
		fields, err := readTorchDict(filepath.Join(store.Dir, file.name))
		testenv.Must(t, err)
		d := &data.Dataset{Labels: int64s(fields["clean_label"]), Train: data.Span(0, 50000)}
		for _, kind := range file.labels().Kinds {
			labels, err := file.read(t.Context(), store, d, kind)
			testenv.Must(t, err)
			count := 0
			for row, label := range labels {
				if label != d.Labels[row] {
					count++
				}
			}
			if count != wrong[kind] {
				t.Errorf("%d of the %s labels are wrong, and not %d", count, kind, wrong[kind])
			}
		}
	}
}
