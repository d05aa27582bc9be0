// Package defaults chooses for some data what the user has left open.
package defaults

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/data/text"
	"github.com/curbench-go/curbench/data/vision"
	"github.com/curbench-go/curbench/internal/codec/table"
	"github.com/curbench-go/curbench/internal/message/usage"
	"github.com/curbench-go/curbench/internal/reader/usertable"
)

// Net is a net that gives a good answer in minutes on two cores.
type Net struct {
	Name   string
	Frozen bool
	// Subject is the kind of data that it is the default for.
	Subject string
}

var tableDefault = Net{Name: "mlp", Subject: "columns of numbers and categories"}

// NetFor may have to read the data.
func NetFor(ctx context.Context, source *data.Source, how data.Options, store data.Store) (Net, error) {
	switch {
	case source.Domain == data.Graph:
		return Net{Name: "gin", Subject: "graphs"}, nil
	case source.Domain == data.Vision:
		return defaultForImages(ctx, source, how, store)
	case source.Domain == data.Tabular, len(how.IgnoreColumns) > 0:
		return tableDefault, nil
	}
	dataset, err := source.Load(ctx, store, how)
	if errors.Is(err, usertable.ErrNoText) || errors.Is(err, table.ErrList) && len(how.TextColumns) == 0 {
		return tableDefault, nil
	}
	if err != nil {
		return Net{}, err
	}
	set, ok := dataset.Examples.(*text.Set)
	switch {
	case !ok:
		return Net{}, usage.Errorf("examples of the type %T have no default net; give --net", dataset.Examples)
	case set.Words != nil:
		return Net{Name: "lstm", Subject: "texts with a vocabulary of their own"}, nil
	case source.Path() != "" && len(how.TextColumns) == 0 && areNumbers(set.First):
		return tableDefault, nil
	}
	return defaultForText(ctx, set, store)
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

func defaultForImages(ctx context.Context, source *data.Source, how data.Options, store data.Store) (Net, error) {
	// On two cores DINOv2 takes ten minutes for so many photos, and ResNet-18 a fifth of that.
	const fewPhotos = 5000
	small := Net{Name: "lenet", Subject: "small images"}
	if source.Path() == "" {
		return small, nil
	}
	dataset, err := source.Streamed().Load(ctx, store, how)
	if err != nil {
		return Net{}, err
	}
	set, ok := dataset.Examples.(*vision.Set)
	switch {
	case !ok || !set.Pretrained.FromFiles:
		return small, nil
	case set.Len() <= fewPhotos:
		return Net{Name: "facebook/dinov2-small", Frozen: true, Subject: "photos"}, nil
	}
	return Net{Name: "timm/resnet18.a1_in1k", Frozen: true, Subject: "many photos"}, nil
}

func defaultForText(ctx context.Context, set *text.Set, store data.Store) (Net, error) {
	chosen := Net{Name: englishModel, Frozen: true, Subject: "English text"}
	english, err := isEnglish(ctx, set.First, store)
	if err != nil {
		return chosen, fmt.Errorf("the default net for text is pretrained: %w as --net", err)
	}
	if !english {
		chosen.Name = multilingualModel
		chosen.Subject = "text that an English vocabulary reads badly"
	}
	if set.Second != nil { // how two texts relate is not in features that were made for one
		chosen.Frozen = false
		chosen.Subject += ", in pairs"
	}
	return chosen, nil
}
