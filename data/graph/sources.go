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
	official := func(train, valid, test int) data.Source {
		return data.Source{Status: data.Official, Sizes: data.Sizes{Train: train, Valid: valid, Test: test}, Classes: 2}
	}
	registerTU("MUTAG", "c419bdc853c367d2d83da4973c45100954ae15e10f5ae2cddde6ca431f8207f6",
		3371, 7442, official(150, 19, 19))
	registerTU("PROTEINS", "2da8de15284b88edabca2888ce5444d62f364ed41159260977088c4e53d4d848",
		43471, 162088, official(890, 111, 112))
	registerTU("NCI1", "10e1458f3bd9224f14e6d7627e74dcfd13e48d376d73935e7bd2900590ef1d82",
		122747, 265506, official(3288, 411, 411))

	titles := strings.Fields(otherTitles)
	for title := range strings.FieldsSeq("MCF-7 MOLT-4 NCI-H23 OVCAR-8 P388 PC-3 SF-295 SN12C SW-620 UACC257 Yeast") {
		titles = append(titles, title, title+"H")
	}
	for assay := range strings.FieldsSeq("AhR AR AR-LBD ARE aromatase ATAD5 ER ER-LBD HSE MMP p53 PPAR-gamma") {
		titles = append(titles, "Tox21_"+assay+"_training", "Tox21_"+assay+"_testing", "Tox21_"+assay+"_evaluation")
	}
	for _, title := range titles {
		registerTU(title, "", 0, 0, data.Source{Unlisted: true})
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
	r := reader{request: request}
	if request.Form != nil {
		if r.trained, err = parseForm(request.Form); err != nil {
			return nil, err
		}
	}
	if r.Files = ogbAt(request.Path); r.Files != nil {
		defer r.Close()
		return readOGB(r)
	}
	var title string
	if r.Files, title, err = archive.OpenAt(request.Path, edgesFile); err != nil {
		return nil, fmt.Errorf("%w; a zip is read as a TUDataset, or in OGB's format if it has %s.csv.gz, "+
			"so unpack one of images or tables", err, ogbNodeCounts)
	}
	defer r.Close()
	return (&tuReader{reader: r, title: title}).read()
}

// registerTU completes the source. Without a checksum, the numbers of nodes and edges are 0 for unknown.
func registerTU(title, sha256 string, nodes, edges int, source data.Source) {
	spec := archive.Spec{
		Remote:  archive.Remote{URL: "https://www.chrsmrrs.com/graphkerneldatasets/" + title + ".zip", SHA256: sha256},
		Group:   "tu",
		Folders: []string{title, "TUDataset/" + title},
		Marker:  title + edgesFile,
	}
	source.Name = strings.ToLower(title)
	source.Domain = data.Graph
	source.Metric = metric.Accuracy
	source.ReadWith = named(spec, nodes, edges, func(r reader) (*data.Dataset, error) {
		return (&tuReader{reader: r, title: title}).read()
	})
	data.Register(source)
}

// named opens and reads a dataset, which is partial unless it has the given numbers of nodes and edges.
func named(
	spec archive.Spec,
	nodes, edges int,
	read func(reader) (*data.Dataset, error),
) func(context.Context, data.Request) (*data.Dataset, error) {
	return func(ctx context.Context, request data.Request) (*data.Dataset, error) {
		files, err := spec.Open(ctx, request.Store)
		if err != nil {
			return nil, err
		}
		defer files.Close()
		d, err := read(reader{Files: files, request: request})
		if err != nil {
			return nil, err
		}
		if set := d.Examples.(*Set); nodes > 0 && (len(set.firstEdge)-1 != nodes || len(set.source) != edges) {
			d.Status = data.Partial
		}
		return d, nil
	}
}
