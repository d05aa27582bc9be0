package run

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/data/text"
	"github.com/curbench-go/curbench/internal/codec/table"
	"github.com/curbench-go/curbench/internal/formats/photos"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/internal/reader/usertable"
	"github.com/curbench-go/curbench/model"
)

// defaultNet is a net that gives a good answer in minutes on two cores.
type defaultNet struct {
	name   string
	frozen bool
	// subject is the kind of data that it is the default for.
	subject string
}

// WithNet gives a config without a net the default for its data, which it may have to read.
func WithNet(ctx context.Context, config Config, options *Options) (Config, error) {
	if config.Net != "" {
		return config, nil
	}
	if config.Pretrained != "" {
		return config, usage.Errorf("--pretrained replaces the model of bert, gpt2 or lstm; " +
			"give one of them as --net, or the model itself")
	}
	if _, err := checkRecipe(config); err != nil {
		return config, err
	}
	name, err := dataName(config)
	if err != nil {
		return config, err
	}
	chosen, err := defaultFor(ctx, name.Source, config.DataOptions, options)
	if err != nil {
		return config, err
	}
	spec, err := model.Find(chosen.name)
	if err != nil {
		return config, err
	}
	config.Net = spec.Name
	// Features that are computed once cannot be augmented.
	config.Freeze = config.Freeze || chosen.frozen && !config.augments()
	flags := "--net " + config.Net
	if config.Freeze {
		flags += " --freeze"
	}
	options.logf("%s: using %s, the default for %s", name.Source, flags, chosen.subject)
	return config, nil
}

func resolveWithNet(ctx context.Context, config Config, options *Options) (choice, error) {
	config, err := WithNet(ctx, config, options)
	if err != nil {
		return choice{}, err
	}
	return resolve(config)
}

var tableDefault = defaultNet{name: "mlp", subject: "columns of numbers and categories"}

func defaultFor(ctx context.Context, source *data.Source, how data.Options, options *Options) (defaultNet, error) {
	switch {
	case source.Domain == data.Graph:
		return defaultNet{name: "gin", subject: "graphs"}, nil
	case source.Domain == data.Vision:
		return defaultForImages(ctx, source, how, options)
	case source.Domain == data.Tabular, len(how.IgnoreColumns) > 0:
		return tableDefault, nil
	}
	dataset, err := source.Load(ctx, options.Store, how)
	if errors.Is(err, usertable.ErrNoText) || errors.Is(err, table.ErrList) && len(how.TextColumns) == 0 {
		return tableDefault, nil
	}
	if err != nil {
		return defaultNet{}, err
	}
	set, ok := dataset.Examples.(*text.Set)
	switch {
	case !ok:
		return defaultNet{}, usage.Errorf("examples of the type %T have no default net; give --net", dataset.Examples)
	case set.Words != nil:
		return defaultNet{name: "lstm", subject: "texts with a vocabulary of their own"}, nil
	case source.Path() != "" && len(how.TextColumns) == 0 && areNumbers(set.First):
		return tableDefault, nil
	}
	return defaultForText(ctx, set, options)
}

// areNumbers reports whether a table's only column beside the label holds no text after all.
func areNumbers(cells []string) bool {
	numbers := 0
	for _, cell := range cells {
		if _, err := strconv.ParseFloat(cell, 64); err == nil {
			numbers++
		}
	}
	return numbers > len(cells)*9/10
}

func defaultForImages(ctx context.Context, source *data.Source, how data.Options, options *Options) (defaultNet, error) {
	// On two cores DINOv2 takes ten minutes for so many photos, and ResNet-18 a fifth of that.
	const fewPhotos = 5000
	small := defaultNet{name: "lenet", subject: "small images"}
	if source.Path() == "" {
		return small, nil
	}
	loaded, err := loadData(ctx, source.Streamed(), how, options)
	if err != nil {
		return defaultNet{}, err
	}
	set, ok := loaded.dataset.Examples.(*photos.Set)
	switch {
	case !ok || set.Files == nil:
		return small, nil
	case set.Len() <= fewPhotos:
		return defaultNet{name: "facebook/dinov2-small", frozen: true, subject: "photos"}, nil
	}
	return defaultNet{name: "timm/resnet18.a1_in1k", frozen: true, subject: "many photos"}, nil
}

func defaultForText(ctx context.Context, set *text.Set, options *Options) (defaultNet, error) {
	chosen := defaultNet{name: englishModel, frozen: true, subject: "English text"}
	english, err := isEnglish(ctx, set.First, options.Store)
	if err != nil {
		return chosen, fmt.Errorf("the default net for text is pretrained: %w as --net", err)
	}
	if !english {
		chosen.name = multilingualModel
		chosen.subject = "text that an English vocabulary reads badly"
	}
	if set.Second != nil { // how two texts relate is not in features that were made for one
		chosen.frozen = false
		chosen.subject += ", in pairs"
	}
	return chosen, nil
}
