package text

import (
	"context"
	"path"
	"strings"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/reader/archive"
)

// readRawMRPC makes GLUE's split from Microsoft's files, since no archive of it may be handed on.
func (b *builder) readRawMRPC(store data.Store, spec archive.Spec) (*data.Dataset, error) {
	const pairs = "msr_paraphrase_train.txt"
	spec.Marker, spec.Folders = pairs, append(spec.Folders, "", "glue_data")
	files, err := spec.Local(store.Dir)
	if err != nil {
		return nil, err
	}
	devIDs := "mrpc_dev_ids.tsv"
	if files != nil && files.Has("dev_ids.tsv") {
		devIDs = "dev_ids.tsv"
	}
	if files == nil || !files.Has(devIDs) {
		if files, err = fetchMRPC(b.ctx, store); err != nil {
			return nil, err
		}
	}
	defer files.Close()
	dev := map[string]bool{}
	err = files.Lines(devIDs, func(line string) error {
		dev[strings.Join(strings.Fields(line), " ")] = true
		return nil
	})
	if err != nil {
		return nil, err
	}
	inDev := func(fields []string) bool { return len(fields) > 2 && dev[fields[1]+" "+fields[2]] }
	inTrain := func(fields []string) bool { return !inDev(fields) }
	if b.dataset.Train, err = b.add(files, pairs, "", inTrain); err != nil {
		return nil, err
	}
	b.dataset.Valid, err = b.add(files, pairs, "dev:", inDev)
	return b.finish(), err
}

func fetchMRPC(ctx context.Context, store data.Store) (files *archive.Files, err error) {
	for _, remote := range []archive.Remote{
		{
			URL:    glueHost + "/senteval/senteval_data/msr_paraphrase_train.txt",
			SHA256: "60a9b09084528f0673eedee2b69cb941920f0b8cd0eeccefc464a98768457f89",
		},
		{
			URL:    glueHost + "/senteval/senteval_data/msr_paraphrase_test.txt",
			SHA256: "a04e271090879aaba6423d65b94950c089298587d9c084bf9cd7439bd785f784",
		},
		{
			URL:    glueHost + "/glue/data/mrpc_dev_ids.tsv",
			SHA256: "971d7767d81b997fd9060ade0ec23c4fc31cbb226a55d1bd4a1bac474eb81dc7",
		},
	} {
		if archive.Locate(store.Dir, "", path.Join("glue/MRPC", path.Base(remote.URL))) != "" {
			continue
		}
		if _, err := remote.Fetch(ctx, store, "glue/MRPC", nil); err != nil {
			return nil, err
		}
	}
	return archive.Folder(archive.Locate(store.Dir, "", "glue/MRPC")), nil
}
