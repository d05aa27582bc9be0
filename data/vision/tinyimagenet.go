package vision

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/reader/archive"
	"github.com/curbench-go/curbench/metric"
)

func init() {
	data.Register(data.Source{
		Name:    "tinyimagenet",
		Aliases: []string{"tiny-imagenet"},
		Domain:  data.Vision,
		Metric:  metric.Accuracy,
		Status:  data.Official,
		Sizes:   data.Sizes{Train: 90000, Valid: 10000, Test: 10000},
		Classes: 200,
		Read:    readTinyImageNet,
	})
}

// readTinyImageNet numbers the classes in the order of their WordNet ids, as torchvision's ImageFolder
// would. The official validation set is the test set.
func readTinyImageNet(ctx context.Context, store data.Store) (*data.Dataset, error) {
	files, err := archive.Spec{
		Remote: archive.Remote{
			URL:    "https://cs231n.stanford.edu/tiny-imagenet-200.zip",
			SHA256: "6198c8ae015e2b3e007c7841da39ec069199b9aa3bfa943a462022fe5e43c821",
		},
		Folders: []string{"tiny-imagenet-200"},
		Marker:  "wnids.txt",
	}.Open(ctx, store)
	if err != nil {
		return nil, err
	}
	defer files.Close()
	set := &Set{
		Side: 64,
		Mean: [...]float64{0.485, 0.456, 0.406},
		Std:  [...]float64{0.229, 0.224, 0.225},
		Crop: true,
		Flip: true,
	}
	d := &data.Dataset{Examples: set}
	err = files.Lines("wnids.txt", func(line string) error {
		d.Classes = append(d.Classes, strings.TrimSpace(line))
		return nil
	})
	if err != nil {
		return nil, err
	}
	slices.Sort(d.Classes)

	var names []string
	for class, id := range d.Classes {
		folder, before := path.Join("train", id, "images"), len(names)
		entries, _ := fs.ReadDir(files, folder)
		for _, entry := range entries {
			if name := entry.Name(); strings.EqualFold(path.Ext(name), ".jpeg") && name[0] != '.' {
				names = append(names, path.Join(folder, name))
				d.Labels = append(d.Labels, class)
			}
		}
		if len(names) == before {
			return nil, fmt.Errorf("%s is missing or holds no JPEG", files.Where(folder))
		}
	}
	d.Train = data.Span(0, len(names))
	err = files.Lines("val/val_annotations.txt", func(line string) error {
		fields := append(strings.Fields(line), "")
		class, ok := slices.BinarySearch(d.Classes, fields[1])
		if !ok {
			return errors.New("the line must start with an image's name and a class of wnids.txt")
		}
		names = append(names, path.Join("val/images", fields[0]))
		d.Labels = append(d.Labels, class)
		return nil
	})
	if err != nil {
		return nil, err
	}
	d.Test = data.Span(len(d.Train), len(names))
	d.ID = func(row int) string { return path.Base(names[row]) }
	set.Images, err = decodeAll(ctx, store, files, names, set.Side)
	return d, err
}
