package vision

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/reader/archive"
	"github.com/curbench-go/curbench/metric"
)

const (
	cifarSide  = 32
	cifarPlane = cifarSide * cifarSide
	cifarBytes = Channels * cifarPlane
)

// cifar describes CIFAR-10 or CIFAR-100. Each comes in a binary form, and in a Python form whose files
// have the same names without ".bin".
type cifar struct {
	classes           int
	mean, std         [Channels]float64
	sha256            string
	folder, pyFolder  string
	parts             []string // the test set is the last
	names, pyNames    string   // the file with the classes' names
	labelBytes        int      // the last is the class
	pyLabels, pyClass string   // keys in the pickles
	confusions        []int
	human             humanFile
}

func init() {
	for _, c := range []cifar{{
		classes: 10, mean: [...]float64{0.4914, 0.4822, 0.4465}, std: [...]float64{0.2470, 0.2435, 0.2616},
		sha256: "c4a38c50a1bc5f3a1c5537f2155ab9d68f9f25eb1ed8d9ddda3db29a59bca1dd",
		folder: "cifar-10-batches-bin", pyFolder: "cifar-10-batches-py", names: "batches.meta.txt", pyNames: "batches.meta",
		parts:      []string{"data_batch_1", "data_batch_2", "data_batch_3", "data_batch_4", "data_batch_5", "test_batch"},
		labelBytes: 1, pyLabels: "labels", pyClass: "label_names",
		confusions: cifar10Confusions, human: cifar10N,
	}, {
		classes: 100, mean: [...]float64{0.5071, 0.4865, 0.4409}, std: [...]float64{0.2673, 0.2564, 0.2762},
		sha256: "58a81ae192c23a4be8b1804d68e518ed807d710a4eb253b1f2a199162a40d8ec",
		folder: "cifar-100-binary", pyFolder: "cifar-100-python", names: "fine_label_names.txt", pyNames: "meta",
		parts:      []string{"train", "test"},
		labelBytes: 2, pyLabels: "fine_labels", pyClass: "fine_label_names",
		confusions: cifar100Confusions(), human: cifar100N,
	}} {
		data.Register(data.Source{
			Name: fmt.Sprint("cifar", c.classes), Aliases: []string{fmt.Sprint("cifar-", c.classes)}, Domain: data.Vision, Metric: metric.Accuracy,
			Status: data.Official, Sizes: data.Sizes{Train: 45000, Valid: 5000, Test: 10000}, Classes: c.classes, Read: c.read,
			Confusions: c.confusions, Human: c.human.labels(),
		})
	}
}

// cifarPart is the content of one file.
type cifarPart struct {
	images [][]byte
	labels []int
	names  []string
}

func (c cifar) open(ctx context.Context, store data.Store) (files *archive.Files, python bool, err error) {
	title := fmt.Sprint("cifar-", c.classes)
	binary := archive.Spec{
		Remote:  archive.Remote{URL: "https://www.cs.toronto.edu/~kriz/" + title + "-binary.tar.gz", SHA256: c.sha256},
		Folders: []string{c.folder}, Marker: c.parts[0] + ".bin",
	}
	if files, err = binary.Local(store.Dir); files != nil || err != nil {
		return files, false, err
	}
	pickled := archive.Spec{
		Folders:  []string{c.pyFolder},
		Archives: []string{title + "-python.tar.gz"},
		Marker:   c.parts[0],
	}
	if files, err = pickled.Local(store.Dir); files != nil || err != nil {
		return files, true, err
	}
	files, err = binary.Open(ctx, store)
	return files, false, err
}

func (c cifar) read(ctx context.Context, store data.Store) (*data.Dataset, error) {
	files, python, err := c.open(ctx, store)
	if err != nil {
		return nil, err
	}
	defer files.Close()
	names, decode := append(slices.Clone(c.parts), c.pyNames), c.decodePickle
	if !python {
		for i := range c.parts {
			names[i] += ".bin"
		}
		names[len(c.parts)], decode = c.names, c.decodeBinary
	}
	parts := map[string]cifarPart{}
	err = files.Each(names, func(name string, content io.Reader) (err error) {
		if parts[name], err = decode(content, name == names[len(c.parts)]); err != nil {
			return fmt.Errorf("%s: %w", files.Where(name), err)
		}
		return ctx.Err()
	})
	if err != nil {
		return nil, err
	}

	set := &Set{Side: cifarSide, Mean: c.mean, Std: c.std, Crop: true, Flip: true}
	d, training := &data.Dataset{Examples: set, Classes: parts[names[len(c.parts)]].names}, 0
	for _, name := range names[:len(c.parts)] {
		if len(parts[name].images) == 0 {
			return nil, fmt.Errorf("%s is missing or empty", files.Where(name))
		}
		training = len(d.Labels)
		set.Images = append(set.Images, parts[name].images...)
		d.Labels = append(d.Labels, parts[name].labels...)
	}
	if len(d.Classes) != c.classes {
		d.Classes = strings.Fields(strings.Trim(fmt.Sprint(data.Span(0, c.classes)), "[]"))
	}
	d.Train, d.Test = data.Span(0, training), data.Span(training, len(d.Labels))
	d.ID = func(row int) string {
		if row < training {
			return strconv.Itoa(row)
		}
		return fmt.Sprint("test:", row-training)
	}
	return d, nil
}

func (c cifar) decodeBinary(content io.Reader, names bool) (part cifarPart, err error) {
	if names {
		text, err := io.ReadAll(content)
		return cifarPart{names: strings.Fields(string(text))}, err
	}
	record := make([]byte, c.labelBytes+cifarBytes)
	for {
		n, err := io.ReadFull(content, record)
		if errors.Is(err, io.EOF) {
			return part, nil
		} else if err != nil {
			return part, fmt.Errorf("it is cut short: image %d has %d of its %d bytes", len(part.images)+1, n, len(record))
		}
		if err := c.add(&part, record[c.labelBytes:], int(record[c.labelBytes-1])); err != nil {
			return part, err
		}
	}
}

// add takes an image that is stored colour by colour.
func (c cifar) add(part *cifarPart, planes []byte, label int) error {
	if label < 0 || label >= c.classes {
		return fmt.Errorf("image %d has the label %d, and there are %d classes", len(part.images)+1, label, c.classes)
	}
	image := make([]byte, cifarBytes)
	for i := range cifarPlane {
		image[3*i], image[3*i+1], image[3*i+2] = planes[i], planes[cifarPlane+i], planes[2*cifarPlane+i]
	}
	part.images = append(part.images, image)
	part.labels = append(part.labels, label)
	return nil
}
