// Package defaults chooses for some data what the user has left open.
package defaults

import (
	"context"
	"fmt"

	"github.com/curbench-go/curbench/data"
	_ "github.com/curbench-go/curbench/data/mistakes" // these register their datasets
	_ "github.com/curbench-go/curbench/data/public"
	"github.com/curbench-go/curbench/data/tabular"
	"github.com/curbench-go/curbench/data/text"
	"github.com/curbench-go/curbench/data/vision"
	"github.com/curbench-go/curbench/internal/fetch/hub"
	"github.com/curbench-go/curbench/internal/message/usage"
)

// Net is a net that gives a good answer in minutes on two cores.
type Net struct {
	Name   string
	Frozen bool
	// Subject is the kind of data that it is the default for.
	Subject string
	// Read, unless nil, is the data as the net reads it, which had to be read to choose.
	Read *data.Dataset
}

// NetFor may have to read the data.
func NetFor(ctx context.Context, source *data.Source, how data.Options, store data.Store) (Net, error) {
	switch {
	case source.Domain == data.Graph:
		return Net{Name: "gin", Subject: "graphs"}, nil
	case source.Domain == data.Vision:
		return defaultForImages(ctx, source, how, store)
	case source.Domain == data.Tabular, !source.Suits(how):
		return defaultForTable(ctx, source.As(data.Tabular), how, store)
	}
	dataset, err := source.Load(ctx, store, how)
	if err != nil {
		return Net{}, err
	}
	set, ok := dataset.Examples.(*text.Set)
	switch {
	case !ok:
		return Net{}, usage.Errorf("examples of the type %T have no default net; give --net", dataset.Examples)
	case set.Words != nil:
		return Net{Name: "lstm", Subject: "texts with a vocabulary of their own", Read: dataset}, nil
	}
	chosen, err := defaultForText(ctx, set, store)
	chosen.Read = dataset
	return chosen, err
}

func defaultForTable(ctx context.Context, source *data.Source, how data.Options, store data.Store) (Net, error) {
	dataset, err := source.Load(ctx, store, how)
	if err != nil {
		return Net{}, err
	}
	if set, ok := dataset.Examples.(*tabular.Set); ok && set.HasEmbeddings() {
		return Net{Name: "mlp", Subject: "embeddings", Read: dataset}, nil
	}
	return Net{Name: "tabmlp", Subject: "columns of numbers and categories", Read: dataset}, nil
}

func defaultForImages(ctx context.Context, source *data.Source, how data.Options, store data.Store) (Net, error) {
	// On two cores DINOv2 takes ten minutes for so many photos, and ResNet-18 a fifth of that.
	const fewPhotos = 5000
	small := Net{Name: "lenet", Subject: "small images"}
	if source.Path() == "" && source.ReadWith == nil {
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
	chosen := Net{Name: hub.English, Frozen: true, Subject: "English text"}
	english, err := isEnglish(ctx, set.First, store)
	if err != nil {
		return chosen, fmt.Errorf("the default net for text is pretrained: %w as --net", err)
	}
	if !english {
		chosen.Name = hub.Multilingual
		chosen.Subject = "text that an English vocabulary reads badly"
	}
	if set.Second != nil { // how two texts relate is not in features that were made for one
		chosen.Frozen = false
		chosen.Subject += ", in pairs"
	}
	return chosen, nil
}
