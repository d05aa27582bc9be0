package graph

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/reader/archive"
	"github.com/curbench-go/curbench/metric"
)

func init() {
	registerTU("mutag", "MUTAG", data.Sizes{Train: 150, Valid: 19, Test: 19}, 3371, 7442,
		"c419bdc853c367d2d83da4973c45100954ae15e10f5ae2cddde6ca431f8207f6")
	registerTU("proteins", "PROTEINS", data.Sizes{Train: 890, Valid: 111, Test: 112}, 43471, 162088,
		"2da8de15284b88edabca2888ce5444d62f364ed41159260977088c4e53d4d848")
	registerTU("nci1", "NCI1", data.Sizes{Train: 3288, Valid: 411, Test: 411}, 122747, 265506,
		"10e1458f3bd9224f14e6d7627e74dcfd13e48d376d73935e7bd2900590ef1d82")

	titles := strings.Fields(otherTitles)
	for title := range strings.FieldsSeq("MCF-7 MOLT-4 NCI-H23 OVCAR-8 P388 PC-3 SF-295 SN12C SW-620 UACC257 Yeast") {
		titles = append(titles, title, title+"H")
	}
	for assay := range strings.FieldsSeq("AhR AR AR-LBD ARE aromatase ATAD5 ER ER-LBD HSE MMP p53 PPAR-gamma") {
		titles = append(titles, "Tox21_"+assay+"_training", "Tox21_"+assay+"_testing", "Tox21_"+assay+"_evaluation")
	}
	for _, title := range titles {
		var read namedReader = func(ctx context.Context, request data.Request) (*data.Dataset, error) {
			files, err := tuSpec(title, "").Open(ctx, request.Store)
			if err != nil {
				return nil, err
			}
			defer files.Close()
			return readTU(files, title, request, nil)
		}
		data.Register(data.Source{
			Name: strings.ToLower(title), Domain: data.Graph, Metric: metric.Accuracy, Unlisted: true,
			Read: read.plain, ReadWith: read,
		})
	}
	data.RegisterFormat(data.Format{Domain: data.Graph, Holds: holdsGraphs, Read: readPath})
}

// otherTitles are TUDataset's further sets for the classification of static graphs.
const otherTitles = `AIDS BZR BZR_MD COX2 COX2_MD DHFR DHFR_MD ER_MD FRANKENSTEIN Mutagenicity NCI109 PTC_FM PTC_FR PTC_MM PTC_MR
	DD ENZYMES KKI OHSU Peking_1 PROTEINS_full COIL-DEL COIL-RAG Fingerprint FIRSTMM_DB Letter-high Letter-low Letter-med
	MSRC_9 MSRC_21 MSRC_21C COLLAB deezer_ego_nets github_stargazers IMDB-BINARY IMDB-MULTI REDDIT-BINARY REDDIT-MULTI-5K
	REDDIT-MULTI-12K reddit_threads twitch_egos COLORS-3 SYNTHETIC SYNTHETICnew Synthie TRIANGLES`

func holdsGraphs(path string) bool {
	if strings.EqualFold(filepath.Ext(path), ".zip") || archive.FolderWith(path, edgesFile) != "" {
		return true
	}
	files := ogbAt(path)
	if files != nil {
		files.Close()
	}
	return files != nil
}

// ogbAt returns nil unless a folder or zip is in OGB's format.
func ogbAt(path string) *archive.Files {
	for _, ending := range []string{".csv.gz", ".csv"} {
		if files := archive.Marked(path, ogbNodeCounts+ending); files != nil {
			return files
		}
	}
	return nil
}

func readPath(_ context.Context, request data.Request) (_ *data.Dataset, err error) {
	var trained *form
	if request.Form != nil {
		if trained, err = parseForm(request.Form); err != nil {
			return nil, err
		}
	}
	if files := ogbAt(request.Path); files != nil {
		defer files.Close()
		return readOGB(files, request, trained)
	}
	files, title, err := archive.OpenAt(request.Path, edgesFile)
	if err != nil {
		return nil, fmt.Errorf("%w; a zip is read as a TUDataset, or in OGB's format if it has %s.csv.gz, "+
			"so unpack one of images or tables", err, ogbNodeCounts)
	}
	defer files.Close()
	return readTU(files, title, request, trained)
}

func tuSpec(title, sha256 string) archive.Spec {
	return archive.Spec{
		Remote: archive.Remote{URL: "https://www.chrsmrrs.com/graphkerneldatasets/" + title + ".zip", SHA256: sha256},
		Group:  "tu", Folders: []string{title, "TUDataset/" + title}, Marker: title + edgesFile,
	}
}

func registerTU(name, title string, sizes data.Sizes, nodes, edges int, sha256 string) {
	readFiles := func(_ context.Context, files *archive.Files, request data.Request) (*data.Dataset, error) {
		return readTU(files, title, request, nil)
	}
	read := reader(tuSpec(title, sha256), nodes, edges, readFiles)
	data.Register(data.Source{
		Name: name, Domain: data.Graph, Metric: metric.Accuracy, Status: data.Official, Sizes: sizes, Classes: 2,
		Read: read.plain, ReadWith: read,
	})
}

type filesReader func(context.Context, *archive.Files, data.Request) (*data.Dataset, error)

// namedReader is a Source's ReadWith.
type namedReader func(context.Context, data.Request) (*data.Dataset, error)

// plain is a Source's Read.
func (read namedReader) plain(ctx context.Context, store data.Store) (*data.Dataset, error) {
	return read(ctx, data.Request{Store: store})
}

// reader opens and reads a dataset, which is partial unless it has the given numbers of nodes and edges.
func reader(spec archive.Spec, nodes, edges int, read filesReader) namedReader {
	return func(ctx context.Context, request data.Request) (*data.Dataset, error) {
		files, err := spec.Open(ctx, request.Store)
		if err != nil {
			return nil, err
		}
		defer files.Close()
		d, err := read(ctx, files, request)
		if err != nil {
			return nil, err
		}
		if set := d.Examples.(*Set); len(set.firstEdge)-1 != nodes || len(set.source) != edges {
			d.Status = data.Partial
		}
		return d, nil
	}
}
