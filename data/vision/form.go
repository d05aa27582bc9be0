package vision

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/internal/codec/imagefile"
	"github.com/curbench-go/curbench/internal/formats/photos"
)

// form is what a net expects of images.
type form struct {
	*Set
	// Scale is the values that are black and white in images of more than 8 bits.
	Scale *imagefile.Range `json:"scale,omitempty"`
	// Corrected is missing from the runs of format 1's release, which misread some files.
	Corrected bool `json:"corrected"`
	// Pretrained is set by photos.Set, whose form is otherwise this one.
	Pretrained *photos.Sizing `json:"pretrained,omitempty"`
}

func parseForm(saved []byte) (form, error) {
	trained := form{Set: &Set{}}
	if err := json.Unmarshal(saved, &trained); err != nil || trained.Side < 1 || trained.Side > 1024 {
		return trained, errors.New("the run's model.json is damaged: it has no image size")
	}
	trained.scale = trained.Scale
	return trained, nil
}

// Form implements data.Portable.
func (s *Set) Form() any { return form{Set: s, Scale: s.scale, Corrected: true} }

// Conform implements data.Portable.
func (s *Set) Conform(form []byte) (data.Examples, error) {
	trained, err := parseForm(form)
	if err != nil {
		return nil, err
	}
	if trained.Side != s.Side && trained.Pretrained == nil {
		return nil, fmt.Errorf("the net reads images with a side of %d pixels, not %d", trained.Side, s.Side)
	}
	if s.scale != nil && trained.scale != nil && *s.scale != *trained.scale {
		return nil, fmt.Errorf("the net reads images that are scaled from %s, and these were scaled from %s; "+
			"predict on their path", describeRange(*trained.scale), describeRange(*s.scale))
	}
	if trained.Pretrained != nil {
		return s.Resized(0).(data.Portable).Conform(form)
	}
	trained.Images = s.Images
	return trained.Set, nil
}
