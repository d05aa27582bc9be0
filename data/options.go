package data

import (
	"cmp"
	"os"
	"slices"

	"github.com/curbench-go/curbench/internal/codec/table"
	"github.com/curbench-go/curbench/internal/declare/option"
	"github.com/curbench-go/curbench/internal/declare/protocol"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/metric"
)

// Options says how a dataset is read and scored. A zero value takes the default.
//
// A field's tags make it a flag of run, an axis of sweeps and a key of run.json. It changes a run's
// identity through the dataset's Hash alone.
type Options struct {
	// TextColumns names one or two columns of a table, and LabelColumn another. The usual names
	// need not be given.
	TextColumns []string `json:"text_columns,omitempty" flag:"text-column" help:"a table's column of text, or two for pairs (default the usual names)"`
	LabelColumn string   `json:"label_column,omitempty" flag:"label-column" help:"a table's column of labels (default the usual names)"`
	// IgnoreColumns names the columns of a table that are no inputs.
	IgnoreColumns []string `json:"ignore_columns,omitempty" flag:"ignore-column" help:"a table's column that is no input; may be repeated"`
	// ImageSize is the side that images at a path are brought to: 32, the default, or 64. A pretrained
	// net has a default of its own, and takes any side from 32 to 1024, for any images.
	ImageSize int `json:"image_size,omitempty" flag:"image-size" range:"[32,1024]" help:"side that own images are brought to: 32, the default, or 64; for a pretrained net, 32 to 1024 (default its own)"`
	// Augment defaults to "crop-flip", and "none" for IDX files.
	Augment string `json:"augment,omitempty" flag:"augment" choices:"none crop crop-flip" help:"of images: none, crop or crop-flip (default crop-flip; none for IDX files)"`
	// Metric is how the predictions are scored.
	Metric metric.Metric `json:"metric,omitempty" flag:"metric" choices:"accuracy balanced_accuracy macro_f1 f1 matthews spearman roc_auc average_precision" help:"accuracy, balanced_accuracy, macro_f1, f1, matthews, spearman, roc_auc or average_precision (default by the data)"`
	// Positive names the class that F1, ROC-AUC and average precision are about. The default is the later
	// of the two, and for average precision the rarer.
	Positive string `json:"positive,omitempty" flag:"positive" help:"the class that f1, roc_auc and average_precision take as positive (default the later one, or for the last the rarer)"`

	// NoHeader says that a table's first row is data. Its columns are then called 1, 2 and so on.
	NoHeader bool `json:"no_header,omitempty" flag:"no-header" help:"the table has no header; its columns are called 1, 2 and so on"`
	// Encoding is that of a table's text, such as "latin-1". The default is UTF-8.
	Encoding string `json:"encoding,omitempty" flag:"encoding" help:"of a table's text, such as latin-1 (default UTF-8)"`
	// Unlabelled lists the labels that stand for none. Their rows are skipped.
	Unlabelled []string `json:"unlabelled,omitempty" flag:"unlabelled" help:"a label that stands for none, such as -1; may be repeated"`
	// ExactLabels makes each spelling a class of its own, be it a quantity.
	ExactLabels bool `json:"exact_labels,omitempty" flag:"exact-labels" help:"take labels as they are written: merge no spellings, and take any numbers for classes"`
	// MaxTokens is where texts are cut. The default is 128.
	MaxTokens int `json:"max_tokens,omitempty" flag:"max-tokens" range:"(0,)" help:"tokens at which an example is cut (default 128)"`
	// SkipUnreadable leaves out the images that cannot be decoded.
	SkipUnreadable bool `json:"skip_unreadable,omitempty" flag:"skip-unreadable" help:"leave out the images that cannot be decoded"`
	// NodeAttributes adds the numbers in a TUDataset's NAME_node_attributes.txt to the nodes' inputs.
	NodeAttributes bool `json:"node_attributes,omitempty" flag:"node-attributes" help:"give a graph net the node attributes of a TUDataset too"`

	// GroupColumn names the column whose equal values make a group, and TimeColumn the one that orders the
	// rows, so that a run trains on the past and is scored on what follows.
	GroupColumn string `json:"group_column,omitempty" flag:"group-column" help:"a table's column of ids whose rows stay in one split, or none (default found by name and content)"`
	TimeColumn  string `json:"time_column,omitempty" flag:"time-column" help:"a table's column of times: train on the past, and test on what follows"`
	// CategoryColumns names the columns that hold categories, whatever they look like.
	CategoryColumns []string `json:"category_columns,omitempty" flag:"category-column" help:"a table's column whose numbers are categories; may be repeated"`
	// ImageColumn names the column that holds the paths of images.
	ImageColumn string `json:"image_column,omitempty" flag:"image-column" help:"a table's column of paths to images (default found by its content)"`

	// Truth is a file of id and label, which gives the dataset its Truth.
	Truth string `json:"truth,omitempty" flag:"truth" except:"audit review" help:"a file of id,label with true labels, to score on and to answer --reviews"`
}

// String gives those that are set, by the names of their flags.
func (o Options) String() string { return option.Describe(&o) }

// Check refuses a value that fits no dataset, and returns the options in their one spelling.
func (o Options) Check() (Options, error) {
	if len(o.TextColumns) > 2 {
		return o, usage.Errorf("give one or two text columns, not %q", o.TextColumns)
	}
	_, unknown := table.Encoding(o.Encoding)
	err := cmp.Or(option.Check(&o), unknown)
	return o, err
}

func (o Options) namesColumns() bool {
	return len(o.TextColumns)+len(o.IgnoreColumns)+len(o.CategoryColumns) > 0 ||
		cmp.Or(o.LabelColumn, o.GroupColumn, o.TimeColumn, o.ImageColumn) != ""
}

// isTable reports whether the source is read from a user's tables.
func (s *Source) isTable() bool {
	if s.format == nil || s.Domain != Vision {
		return s.format != nil && s.Domain != Graph
	}
	// Images may be listed in a table, or in one that lies beside them.
	files, _ := os.ReadDir(s.path)
	return table.Known(s.path) || slices.ContainsFunc(files, func(file os.DirEntry) bool { return table.Known(file.Name()) })
}

// Check is Options.Check that also refuses what does not apply to the source, and clears what is
// its default.
func (s *Source) Check(o Options) (_ Options, err error) {
	o, err = o.Check()
	isTable := s.isTable()
	switch {
	case err != nil:
		return o, err
	case o.namesColumns() && !isTable:
		return o, usage.Errorf("columns are named for a table that is given by its path, and %s is not one", s)
	case len(o.TextColumns) > 0 && s.Domain == Tabular:
		return o, usage.Errorf("--text-column is for the text nets, and this one reads numbers and categories")
	case len(o.TextColumns)+len(o.CategoryColumns) > 0 && s.Domain == Vision:
		return o, usage.Errorf("--text-column and --category-column name inputs, and this net reads only images")
	case o.ImageColumn != "" && s.Domain != Vision:
		return o, usage.Errorf("--image-column is for the nets that read images, and this one reads %s data", s.Domain)
	case o.ImageSize != 0 && (s.Domain != Vision || s.format == nil && !s.streamed):
		return o, usage.Errorf("an image size is for images that are given by their path, and %s is not that", s)
	case o.ImageSize != 0 && o.ImageSize != 32 && o.ImageSize != 64 && !s.streamed:
		return o, usage.Errorf("the image size must be 32 or 64, not %d; a pretrained net takes 32 to 1024", o.ImageSize)
	case (o.NoHeader || o.Encoding != "" || len(o.Unlabelled) > 0) && !isTable:
		return o, usage.Errorf("--no-header, --encoding and --unlabelled are for a table that is given by its path, "+
			"and %s is not one", s)
	case o.ExactLabels && (s.Domain == Graph || s.format == nil):
		return o, usage.Errorf("--exact-labels is for tables and images that are given by their path, and %s is neither", s)
	case o.SkipUnreadable && (s.Domain != Vision || s.format == nil):
		return o, usage.Errorf("--skip-unreadable is for images that are given by their path, and %s is not that", s)
	case o.NodeAttributes && (s.Domain != Graph || s.format == nil && s.ReadWith == nil):
		return o, usage.Errorf("--node-attributes is for graphs in TUDataset's format, and %s is not that", s)
	case o.MaxTokens != 0 && s.Domain != Text:
		return o, usage.Errorf("--max-tokens is for texts, and %s is %s data", s, s.Domain)
	case o.Augment != "" && s.Domain != Vision:
		return o, usage.Errorf("augmentation is for images, and %s is %s data", s, s.Domain)
	}
	if o.Metric == s.Metric {
		o.Metric = ""
	}
	if o.MaxTokens == protocol.MaxTokens {
		o.MaxTokens = 0
	}
	if o.Augment == "crop-flip" && s.Status != Own {
		o.Augment = ""
	}
	return o, nil
}
