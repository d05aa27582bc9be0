package vision

import (
	"archive/zip"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/reader/archive"
)

// cifar10Confusions are those of Patrini et al., CVPR 2017: bird → airplane, cat ↔ dog, deer → horse
// and truck → automobile.
var cifar10Confusions = []int{0, 1, 0, 5, 7, 3, 6, 7, 8, 1}

// superclasses holds that of each class of CIFAR-100.
var superclasses = []int{
	4, 1, 14, 8, 0, 6, 7, 7, 18, 3, 3, 14, 9, 18, 7, 11, 3, 9, 7, 11,
	6, 11, 5, 10, 7, 6, 13, 15, 3, 15, 0, 11, 1, 10, 12, 14, 16, 9, 11, 5,
	5, 19, 8, 8, 15, 13, 14, 17, 18, 10, 16, 4, 17, 4, 2, 0, 17, 4, 18, 17,
	10, 3, 2, 12, 12, 16, 12, 1, 9, 19, 2, 10, 0, 1, 16, 12, 9, 13, 15, 13,
	16, 19, 2, 4, 6, 19, 5, 5, 8, 19, 18, 1, 2, 15, 6, 0, 17, 8, 14, 13,
}

// cifar100Confusions lead from each class to the next of its superclass, in a circle.
func cifar100Confusions() []int {
	confusions := make([]int, len(superclasses))
	for class, own := range superclasses {
		next := (class + 1) % len(superclasses)
		for superclasses[next] != own {
			next = (next + 1) % len(superclasses)
		}
		confusions[class] = next
	}
	return confusions
}

// humanFile is CIFAR-10N or CIFAR-100N (Wei et al., ICLR 2022): a dict of NumPy arrays, as
// torch.save writes it.
type humanFile struct {
	name, sha256 string
	keys         map[string]string // by the kind of noise
}

const humanFolder = "https://raw.githubusercontent.com/UCSC-REAL/cifar-10-100n/" +
	"49df7d8a69e355470c77c1c2f2424916325a394b/data/"

var (
	cifar10N = humanFile{
		name:   "CIFAR-10_human.pt",
		sha256: "873e69c39cb9b5e97fb6bae2d60bb59b38a5cbc31d2b868f7903dcb2b9dd2310",
		keys: map[string]string{
			"human-aggregate": "aggre_label",
			"human-random1":   "random_label1",
			"human-random2":   "random_label2",
			"human-random3":   "random_label3",
			"human-worst":     "worse_label",
		},
	}
	cifar100N = humanFile{
		name:   "CIFAR-100_human.pt",
		sha256: "bd2d80409754d420292d622e15e25248ba21e37d27429efac49c8da723f44394",
		keys:   map[string]string{"human": "noisy_label"},
	}
)

func (h humanFile) labels() *data.HumanLabels {
	return &data.HumanLabels{Kinds: slices.Sorted(maps.Keys(h.keys)), Read: h.read}
}

func (h humanFile) read(ctx context.Context, store data.Store, d *data.Dataset, kind string) ([]int, error) {
	path, err := h.find(ctx, store)
	if err != nil {
		return nil, err
	}
	fields, err := readTorchDict(path)
	if err != nil {
		return nil, archive.Damaged(path, err)
	}
	clean, labels := int64s(fields["clean_label"]), int64s(fields[h.keys[kind]])
	switch {
	case clean == nil || labels == nil:
		return nil, fmt.Errorf("%s does not hold the arrays clean_label and %s, of 64-bit integers",
			path, h.keys[kind])
	case len(clean) != len(d.Train):
		return nil, fmt.Errorf("%s has labels for %d training images, and this copy of the dataset has %d; "+
			"use the official one", path, len(clean), len(d.Train))
	case !slices.Equal(clean, d.LabelsOf(d.Train)):
		return nil, fmt.Errorf("the clean_label of %s is not the dataset's labels, so the images are others, "+
			"or in another order; use the official dataset", path)
	}
	return labels, nil
}

func (h humanFile) find(ctx context.Context, store data.Store) (path string, err error) {
	if path := archive.Locate(store.Dir, "", h.name); path != "" {
		return path, nil
	}
	return archive.Remote{URL: humanFolder + h.name, SHA256: h.sha256}.Fetch(ctx, store, "", nil)
}

func readTorchDict(path string) (map[string]any, error) {
	files, err := zip.OpenReader(path)
	if err != nil {
		return nil, err
	}
	defer files.Close()
	names, _ := fs.Glob(files, "*/data.pkl") // the pattern is valid
	if len(names) != 1 {
		return nil, errors.New("it has no data.pkl")
	}
	content, err := files.Open(names[0])
	if err != nil {
		return nil, err
	}
	defer content.Close()
	fields, err := unpickle(content)
	if err != nil {
		return nil, err
	}
	_, err = io.Copy(io.Discard, content) // the checksum is compared at the end
	return fields, err
}

// int64s returns nil for what is not an array of them.
func int64s(value any) (numbers []int) {
	array, ok := value.(*numpyObject)
	if !ok || len(array.bytes)%8 != 0 {
		return nil
	}
	for number := range slices.Chunk(array.bytes, 8) {
		numbers = append(numbers, int(int64(binary.LittleEndian.Uint64(number))))
	}
	return numbers
}
