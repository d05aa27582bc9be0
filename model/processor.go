package model

import (
	"math"

	"github.com/curbench-go/curbench/data/vision"
	"github.com/curbench-go/curbench/internal/codec/imagefile"
)

const processorFile = "preprocessor_config.json"

// bitProcessor is the config of Transformers' BitImageProcessor.
type bitProcessor struct {
	Resizes    bool `json:"do_resize"`
	Crops      bool `json:"do_center_crop"`
	Rescales   bool `json:"do_rescale"`
	Normalizes bool `json:"do_normalize"`
	Size       struct {
		Shortest int `json:"shortest_edge"`
	} `json:"size"`
	Crop struct {
		Height int `json:"height"`
		Width  int `json:"width"`
	} `json:"crop_size"`
	Filter imagefile.Filter `json:"resample"`
	Factor float64          `json:"rescale_factor"`
	Mean   [3]float64       `json:"image_mean"`
	Std    [3]float64       `json:"image_std"`
}

// transformersProcessor keeps the share of an image that is cut, at any side that the user chose.
func (m imageModel) transformersProcessor() (p vision.Processor, err error) {
	c := bitProcessor{Resizes: true, Crops: true, Rescales: true, Normalizes: true, Filter: imagefile.Bicubic, Factor: 1.0 / 255}
	if err := m.keep(processorFile, &c); err != nil {
		return p, err
	}
	p = vision.Processor{Shortest: c.Size.Shortest, Side: c.Crop.Height, Filter: c.Filter, Mean: c.Mean, Std: c.Std}
	switch {
	case !c.Resizes || !c.Crops || c.Size.Shortest == 0 || c.Crop.Width != c.Crop.Height:
		return p, m.refuse(processorFile, "this net needs a resize to a shortest_edge, and a square centre crop")
	case !c.Rescales || !c.Normalizes || math.Abs(255*c.Factor-1) > 1e-6:
		return p, m.refuse(processorFile, "this net needs do_normalize, and do_rescale by 1/255")
	case c.Filter != imagefile.Bicubic && c.Filter != imagefile.Bilinear:
		return p, m.refuse(processorFile, "its resample is %d, and this net needs 2 or 3", c.Filter)
	}
	if err := m.checkProcessor(processorFile, p); err != nil {
		return p, err
	}
	if m.side != 0 {
		p.Shortest, p.Side = p.Shortest*m.side/p.Side, m.side
	}
	return p, nil
}
