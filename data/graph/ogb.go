package graph

import (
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
	read := func(_ context.Context, files *archive.Files, request data.Request) (*data.Dataset, error) {
		d, err := (&ogbReader{files: files, request: request, molecular: true}).read()
		if err == nil {
			d.Notes = nil
		}
		return d, err
	}
	data.Register(data.Source{
		Name:    "molhiv",
		Aliases: []string{"ogbg-molhiv"},
		Domain:  data.Graph,
		Metric:  metric.ROCAUC,
		Status:  data.Official,
		Sizes:   data.Sizes{Train: 32901, Valid: 4113, Test: 4113},
		Classes: 2,
		Read:    reader(spec, 1049163, 2*1129688, read).plain,
	})
}

// ogbReader reads OGB's format, in which graphs count from 0, nodes count from 0 in each graph, and an
// edge is listed once.
type ogbReader struct {
	files   *archive.Files
	request data.Request
	// trained, if not nil, is what a net expects that is to predict on the graphs.
	trained   *form
	molecular bool
	names     ogbNames

	// Each graph has an element in each. A label is "" if it is missing, and a row −1 if it is skipped.
	nodeCounts, edgeCounts []int32
	labels                 []string
	rows                   []int

	notes, warnings []string
}

// readOGB reads a user's own folder.
func readOGB(files *archive.Files, request data.Request, trained *form) (*data.Dataset, error) {
	r := &ogbReader{files: files, request: request, trained: trained}
	r.molecular = r.looksMolecular()
	if request.Options.NodeAttributes && (r.molecular || !files.Has(r.file(ogbNodeFeatures))) {
		return nil, usage.Errorf("--node-attributes is for nodes with numbers, and %s has none; a set in "+
			"OGB's format needs no flag", files.Path)
	}
	return r.read()
}

func (r *ogbReader) file(stem string) string {
	if !r.files.Has(stem+".csv.gz") && r.files.Has(stem+".csv") {
		return stem + ".csv"
	}
	return stem + ".csv.gz"
}

func (r *ogbReader) read() (d *data.Dataset, err error) {
	if r.nodeCounts, err = r.readCounts(ogbNodeCounts, -1); err != nil {
		return nil, err
	}
	if r.edgeCounts, err = r.readCounts(ogbEdgeCounts, len(r.nodeCounts)); err != nil {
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
		return nil, fmt.Errorf("%s has no graph with nodes and a label", r.files.Path)
	}
	set, err := r.readGraphs()
	if err != nil {
		return nil, err
	}

	d = &data.Dataset{Examples: set}
	if r.labels != nil {
		if d, err = r.classify(set, kept); err != nil {
			return nil, err
		}
	}
	d.Status = "" // the source knows it
	names := r.names
	d.ID = func(row int) string { return names.id(kept[row]) }
	d.Notes = append(d.Notes, r.notes...)
	d.Warnings = append(d.Warnings, r.warnings...)
	return d, nil
}

// readCounts reads a number for each graph.
func (r *ogbReader) readCounts(stem string, graphs int) ([]int32, error) {
	return readFeatures(r.files, r.file(stem), []int{1 << 30}, graphs, "graphs")
}

// readLabels counts a line of nan, or of pandas' "", as a graph without a label.
func (r *ogbReader) readLabels() error {
	name := r.file(ogbLabels)
	r.labels = []string{}
	err := r.files.Lines(name, func(line string) error {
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
	if err == nil && len(r.labels) != len(r.nodeCounts) {
		err = mismatch(r.files, name, len(r.labels), len(r.nodeCounts), "graphs")
	}
	return err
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
	names := make([]string, len(kept))
	for row, g := range kept {
		names[row] = r.labels[g]
	}
	d, err := userfiles.NewDataset(r.request, set, names, nil)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", r.files.Where(r.file(ogbLabels)), err)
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
	found, _ := fs.Glob(r.files, "split/*/train.csv*")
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
		return "", fmt.Errorf("%s has the splits %q; keep one", r.files.Path, folders)
	case r.files.Has("split"):
		r.warnings = append(r.warnings, "the set's own split is not used, since no folder in "+
			r.files.Where("split")+" has a train.csv.gz")
	}
	return "", nil
}

func (r *ogbReader) readSplit(folder string, d *data.Dataset) (err error) {
	listed := make([]bool, len(r.rows))
	readPart := func(part string) (rows []int, err error) {
		err = eachRow(r.files, r.file(folder+"/"+part), 1, func(row []int32) error {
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
	r.notes = append(r.notes, "the split is that in "+folder)
	if d.Train, err = readPart(userfiles.Train); err != nil {
		return err
	}
	if d.Valid, err = readPart(userfiles.Valid); err != nil {
		return err
	}
	d.Test, err = readPart(userfiles.Test)
	return err
}
