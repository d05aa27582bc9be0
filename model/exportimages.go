package model

import (
	"errors"

	"github.com/curbench-go/curbench/data/vision"
)

func exportTimm(x *export) (exportUse, error) {
	p, err := x.takeProcessor()
	if err != nil {
		return exportUse{}, err
	}
	images, ok := x.config["pretrained_cfg"].(map[string]any)
	if !ok {
		return exportUse{}, errors.New("the net's config.json has no pretrained_cfg")
	}
	for _, config := range []map[string]any{x.config, images} {
		config["num_classes"] = len(x.Classes)
		for _, stale := range []string{"model_args", "label_descriptions", "label_names", "tag"} {
			delete(config, stale)
		}
	}
	x.config["label_names"] = x.Classes
	images["input_size"] = []int{3, p.Side, p.Side}
	images["test_input_size"] = images["input_size"]
	delete(images, "test_crop_pct")
	return timmUse, x.foldHead("fc")
}

func exportDINOv2(x *export) (exportUse, error) {
	p, err := x.takeProcessor()
	if err != nil {
		return exportUse{}, err
	}
	var config map[string]any
	if err := x.getJSON(processorFile, &config); err != nil {
		return exportUse{}, err
	}
	config["size"] = map[string]int{"shortest_edge": p.Shortest}
	config["crop_size"] = map[string]int{"height": p.Side, "width": p.Side}
	x.setJSON(processorFile, config)
	x.nameClasses("Dinov2ForImageClassification")
	return imageClassifierUse, x.foldHead("classifier")
}

// takeProcessor reads the file that only a run has, and leaves it out of the export.
func (x *export) takeProcessor() (p vision.Processor, err error) {
	err = x.getJSON(sizesFile, &p)
	delete(x.Files, sizesFile)
	return p, err
}
