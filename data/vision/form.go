package vision

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/codec/imagefile"
)

// form is what a net expects of images.
type form struct {
	Side int `json:"side"`
	// Set is left out for a pretrained net, whose Processor normalises.
	*Set
	// Scale is the values that are black and white in images of more than 8 bits.
	Scale *imagefile.Range `json:"scale,omitempty"`
	// Corrected is missing from the runs of format 1's release, which misread some files.
	Corrected  bool    `json:"corrected"`
	Pretrained *Sizing `json:"pretrained,omitempty"`
	Columns    columns `json:"table,omitzero"`
}

func parseForm(saved []byte) (form, error) {
	trained := form{Set: &Set{}}
	if err := json.Unmarshal(saved, &trained); err != nil || trained.Side < 1 || trained.Side > 1024 {
		return trained, errors.New("the run's model.json is damaged: it has no image size")
	}
	trained.Set.Side = trained.Side
	trained.scale = trained.Scale
	return trained, nil
}

// Form implements data.Portable.
func (s *Set) Form() any {
	f := form{Side: s.Side, Scale: s.scale, Corrected: true, Pretrained: s.Pretrained, Columns: s.columns}
	if s.Pretrained == nil {
		f.Set = s
	}
	return f
}

// Conform implements data.Portable.
func (s *Set) Conform(form []byte) (data.Examples, error) {
	trained, err := parseForm(form)
	if err != nil {
		return nil, err
	}
	if s.Pretrained != nil && trained.Pretrained == nil {
		return nil, errors.New("the images were read for a pretrained net, and the run's net is not one")
	}
	if trained.Side != s.Side && trained.Pretrained == nil {
		return nil, fmt.Errorf("the net reads images with a side of %d pixels, not %d", trained.Side, s.Side)
	}
	if s.scale != nil && trained.scale != nil && *s.scale != *trained.scale {
		return nil, fmt.Errorf("the net reads images that are scaled from %s, and these were scaled from %s; "+
			"predict on their path", describeRange(*trained.scale), describeRange(*s.scale))
	}
	if trained.Pretrained != nil {
		return s.Resized(trained.Pretrained.Side), nil
	}
	trained.Images = s.Images
	return trained.Set, nil
}
