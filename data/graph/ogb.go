package graph

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/codec/labeltext"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/internal/reader/archive"
	"github.com/curbench-go/curbench/internal/reader/userfiles"
	"github.com/curbench-go/curbench/metric"
)

// The files of OGB's format. Each ends in .csv.gz, or in .csv if it has been unpacked.
const (
	ogbLabels       = "raw/graph-label"
	ogbNodeCounts   = "raw/num-node-list"
	ogbEdgeCounts   = "raw/num-edge-list"
	ogbEdges        = "raw/edge"
	ogbNodeFeatures = "raw/node-feat"
	ogbEdgeFeatures = "raw/edge-feat"
)

func init() {
	// OGB publishes no checksum, so the sizes alone vouch for a download.
	spec := archive.Spec{
		Remote:  archive.Remote{URL: "https://snap.stanford.edu/ogb/data/graphproppred/csv_mol_download/hiv.zip"},
		Group:   "ogb",
		Folders: []string{"hiv", "ogbg_molhiv", "dataset/ogbg_molhiv"},
		Marker:  ogbNodeCounts + ".csv.gz",
	}
	read := func(r reader) (*data.Dataset, error) {
		d, err := (&ogbReader{reader: r, molecular: true}).read()
		if err == nil {
			d.Notes = nil
		}
		return d, err
	}
	readWith := named(spec, 1049163, 2*1129688, read)
	data.Register(data.Source{
		Name:    "molhiv",
		Aliases: []string{"ogbg-molhiv"},
		Domain:  data.Graph,
		Metric:  metric.ROCAUC,
		Status:  data.Official,
		Sizes:   data.Sizes{Train: 32901, Valid: 4113, Test: 4113},
		Classes: 2,
		Read: func(ctx context.Context, store data.Store) (*data.Dataset, error) {
			return readWith(ctx, data.Request{Store: store})
		},
	})
}

// ogbReader reads OGB's format, in which graphs count from 0, nodes count from 0 in each graph, and an
// edge is listed once.
type ogbReader struct {
	reader
	molecular bool
	names     ogbNames

	// Each graph has an element in each. A label is "" if it is missing, and a row −1 if it is skipped.
	nodeCounts, edgeCounts []int32
	labels                 []string
	rows                   []int
}

// readOGB reads a user's own folder.
func readOGB(from reader) (*data.Dataset, error) {
	r := &ogbReader{reader: from}
	r.molecular = r.looksMolecular()
	if r.request.Options.NodeAttributes && (r.molecular || !r.Has(r.file(ogbNodeFeatures))) {
		return nil, usage.Errorf("--node-attributes is for nodes with numbers, and %s has none; a set in "+
			"OGB's format needs no flag", r.Path)
	}
	return r.read()
}

func (r *ogbReader) file(stem string) string {
	if !r.Has(stem+".csv.gz") && r.Has(stem+".csv") {
		return stem + ".csv"
	}
	return stem + ".csv.gz"
}

func (r *ogbReader) read() (*data.Dataset, error) {
	const most = 1 << 30
	nodeCounts, err := r.readMatrix(r.file(ogbNodeCounts), 1, most)
	if err != nil {
		return nil, err
	}
	r.nodeCounts = nodeCounts.values
	if r.edgeCounts, err = r.readFeatures(ogbEdgeCounts, []int{most}, len(r.nodeCounts), "graphs"); err != nil {
		return nil, err
	}
	if err := r.readNames(); err != nil {
		return nil, err
	}
	if userfiles.NeedsLabels(r.request) {
		if err := r.readLabels(); err != nil {
			return nil, err
		}
	}
	kept := r.keep()
	if len(kept) == 0 {
		return nil, fmt.Errorf("%s has no graph with nodes and a label", r.Path)
	}
	set, err := r.readGraphs()
	if err != nil {
		return nil, err
	}

	d, err := r.classify(set, kept)
	if err != nil {
		return nil, err
	}
	names := r.names
	d.ID = func(row int) string { return names.id(kept[row]) }
	return r.finish(d), nil
}

// readLabels counts a line of nan, or of pandas' "", as a graph without a label.
func (r *ogbReader) readLabels() error {
	name := r.file(ogbLabels)
	r.labels = []string{}
	err := r.Lines(name, func(line string) error {
		if tasks := strings.Count(line, ",") + 1; tasks > 1 {
			return fmt.Errorf("the graph has %d labels, and sets with several tasks are not supported; "+
				"keep one column", tasks)
		}
		cell := strings.Trim(line, "\" \t")
		class, whole := wholeNumber(cell)
		switch {
		case whole:
			className, err := r.names.class(int(class))
			r.labels = append(r.labels, className)
			return err
		case labeltext.NoNumber(cell):
			r.labels = append(r.labels, "")
		case labeltext.IsNumber(cell):
			return fmt.Errorf("the label %.40s is not a whole number, and regression is not supported", cell)
		default:
			return fmt.Errorf("the label %.40q is not the number of a class", cell)
		}
		return nil
	})
	return cmp.Or(err, r.expect(name, len(r.labels), len(r.nodeCounts), "graphs"))
}

// keep gives a row to each graph that can be used, and returns those graphs.
func (r *ogbReader) keep() (kept []int) {
	var empty, unlabelled userfiles.Tally
	r.rows = slices.Repeat([]int{-1}, len(r.nodeCounts))
	for g, nodes := range r.nodeCounts {
		switch {
		case nodes == 0:
			empty.Add(fmt.Sprint("graph ", g))
		case r.labels != nil && r.labels[g] == "":
			unlabelled.Add(fmt.Sprint("graph ", g))
		default:
			r.rows[g] = len(kept)
			kept = append(kept, g)
		}
	}
	r.warnings = slices.Concat(
		empty.Warning("graph", "without nodes"),
		unlabelled.Warning("graph", "without a label"),
	)
	return kept
}

// classify gives the graphs their classes and splits, and the metric that OGB has for so many classes.
func (r *ogbReader) classify(set *Set, kept []int) (*data.Dataset, error) {
	if r.labels == nil {
		return r.dataset(set, nil, "")
	}
	names := make([]string, len(kept))
	for row, g := range kept {
		names[row] = r.labels[g]
	}
	d, err := r.dataset(set, names, r.file(ogbLabels))
	if err != nil {
		return nil, err
	}
	if len(d.Classes) == 2 {
		d.Metric = metric.ROCAUC
	}
	folder, err := r.splitFolder()
	if folder == "" {
		return d, err
	}
	return d, r.readSplit(folder, d)
}

// splitFolder returns "" if the set has no split that can be read.
func (r *ogbReader) splitFolder() (string, error) {
	const usual = "split/scaffold"
	var folders []string
	found, _ := fs.Glob(r.FS, "split/*/train.csv*")
	for _, name := range found {
		folders = append(folders, path.Dir(name))
	}
	folders = slices.Compact(folders)
	switch {
	case slices.Contains(folders, usual):
		return usual, nil
	case len(folders) == 1:
		return folders[0], nil
	case len(folders) > 1:
		return "", fmt.Errorf("%s has the splits %q; keep one", r.Path, folders)
	case r.Has("split"):
		r.warnings = append(r.warnings, "the set's own split is not used, since no folder in "+
			r.Where("split")+" has a train.csv.gz")
	}
	return "", nil
}

func (r *ogbReader) readSplit(folder string, d *data.Dataset) (err error) {
	listed := make([]bool, len(r.rows))
	readPart := func(part string) (rows []int, err error) {
		err = r.eachRow(r.file(folder+"/"+part), 1, func(row []int32) error {
			g := int(row[0])
			if g < 0 || g >= len(listed) || listed[g] {
				return fmt.Errorf("graph %d does not exist, or is listed twice", g)
			}
			listed[g] = true
			if r.rows[g] >= 0 {
				rows = append(rows, r.rows[g])
			}
			return nil
		})
		return rows, err
	}
	r.note("the split is that in %s", folder)
	if d.Train, err = readPart(userfiles.Train); err != nil {
		return err
	}
	if d.Valid, err = readPart(userfiles.Valid); err != nil {
		return err
	}
	d.Test, err = readPart(userfiles.Test)
	return err
}
