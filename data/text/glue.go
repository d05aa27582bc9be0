package text

import (
	"context"
	"strings"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/reader/archive"
	"github.com/curbench-go/curbench/metric"
)

const glueHost = "https://dl.fbaipublicfiles.com"

// glueTask describes one task. Its classes are numbered as in Hugging Face's copy of GLUE.
type glueTask struct {
	title       string
	metric      metric.Metric
	train, dev  int
	zip, sha256 string
	layout
}

var (
	binary     = []string{"0", "1"}
	entailment = []string{"entailment", "not_entailment"}
)

var glueTasks = []glueTask{
	{
		title:  "RTE",
		metric: metric.Accuracy,
		train:  2490,
		dev:    277,
		zip:    "RTE.zip",
		sha256: "6bf86de103ecd335f3441bd43574d23fef87ecc695977a63b82d5efb206556ee",
		layout: layout{
			texts:   []string{"sentence1", "sentence2"},
			label:   "label",
			classes: entailment,
		},
	},
	{
		title:  "MRPC",
		metric: metric.F1,
		train:  3668,
		dev:    408,
		zip:    "MRPC.zip",
		layout: layout{
			texts:   []string{"#1 string", "#2 string"},
			label:   "quality",
			classes: binary,
		},
	},
	{
		title:  "STS-B",
		metric: metric.Spearman,
		train:  5749,
		dev:    1500,
		zip:    "STS-B.zip",
		sha256: "e60a6393de5a8b5b9bac5020a1554b54e3691f9d600b775bd131e613ac179c85",
		layout: layout{
			texts:   []string{"sentence1", "sentence2"},
			label:   "score",
			classes: []string{"0", "1", "2", "3", "4", "5"},
			graded:  true,
		},
	},
	{
		title:  "CoLA",
		metric: metric.Matthews,
		train:  8551,
		dev:    1043,
		zip:    "CoLA.zip",
		sha256: "f212fcd832b8f7b435fb991f101abf89f96b933ab400603bf198960dfc32cbff",
		layout: layout{
			texts:         []string{"sentence"},
			label:         "label",
			classes:       binary,
			impliedHeader: "source\tlabel\tmark\tsentence",
		},
	},
	{
		title:  "SST-2",
		metric: metric.Accuracy,
		train:  67349,
		dev:    872,
		zip:    "SST-2.zip",
		sha256: "d67e16fb55739c1b32cdce9877596db1c127dc322d93c082281f64057c16deaa",
		layout: layout{
			texts:   []string{"sentence"},
			label:   "label",
			classes: binary,
		},
	},
	{
		title:  "QNLI",
		metric: metric.Accuracy,
		train:  104743,
		dev:    5463,
		zip:    "QNLIv2.zip",
		sha256: "e634e78627a29adaecd4f955359b22bf5e70f2cbd93b493f2d624138a0c0e5f5",
		layout: layout{
			texts:   []string{"question", "sentence"},
			label:   "label",
			classes: entailment,
		},
	},
	{
		title:  "QQP",
		metric: metric.F1,
		train:  363846,
		dev:    40430,
		zip:    "QQP-clean.zip",
		sha256: "40e7c862c04eb26ee04b67fd900e76c45c6ba8e6d8fab4f8f1f8072a1a3fbae0",
		layout: layout{
			texts:   []string{"question1", "question2"},
			label:   "is_duplicate",
			classes: binary,
		},
	},
	{
		title:  "MNLI",
		metric: metric.Accuracy,
		train:  392702,
		dev:    9815,
		zip:    "MNLI.zip",
		sha256: "e7c1d896d26ed6caf700110645df426cc2d8ebf02a5ab743d5a5c68ac1c83633",
		layout: layout{
			texts:   []string{"sentence1", "sentence2"},
			label:   "gold_label",
			classes: []string{"entailment", "neutral", "contradiction"},
			votes:   true,
		},
	},
}

func init() {
	for _, task := range glueTasks {
		source := data.Source{
			Name:    strings.ToLower(strings.ReplaceAll(task.title, "-", "")),
			Domain:  data.Text,
			Metric:  task.metric,
			Status:  data.Official,
			Sizes:   data.Sizes{Train: task.train, Valid: task.dev},
			Classes: len(task.classes),
			Read:    task.read,
		}
		if strings.Contains(task.title, "-") {
			source.Aliases = []string{strings.ToLower(task.title)}
		}
		data.Register(source)
	}
}

func (g glueTask) read(ctx context.Context, store data.Store) (*data.Dataset, error) {
	spec := archive.Spec{
		Remote:   archive.Remote{URL: glueHost + "/glue/data/" + g.zip, SHA256: g.sha256},
		Group:    "glue",
		Folders:  []string{g.title, "glue_data/" + g.title},
		Archives: []string{g.title + ".zip"},
		Marker:   "train.tsv",
	}
	b := newBuilder(ctx, g.layout)
	files, err := spec.Local(store.Dir)
	if files == nil && err == nil {
		if g.title == "MRPC" {
			return b.readRawMRPC(store, spec)
		}
		files, err = spec.Open(ctx, store)
	}
	if err != nil {
		return nil, err
	}
	defer files.Close()
	d, dev := b.dataset, "dev.tsv"
	if g.votes {
		dev = "dev_matched.tsv"
	}
	if d.Train, err = b.add(files, "train.tsv", "", nil); err != nil {
		return nil, err
	}
	if d.Valid, err = b.add(files, dev, "dev:", nil); err == nil && g.votes {
		d.More = map[string][]int{}
		d.More["mismatched"], err = b.add(files, "dev_mismatched.tsv", "mismatched:", nil)
	}
	return b.finish(), err
}
