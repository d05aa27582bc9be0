package vision

import (
	"context"
	"fmt"
	"math"

	"github.com/curbench-go/curbench/internal/codec/imagefile"
	"github.com/curbench-go/curbench/internal/message/quantity"
)

// scaleDeep looks after the images of more than 8 bits, once all have been decoded. Cameras and
// scanners often fill only 10 to 14 of 16 bits, so the range that the set uses becomes black to white.
func (r *fileReader) scaleDeep(ctx context.Context, files []*imageFile) error {
	var deep, unscaled []*imageFile
	for _, file := range files {
		if file.span != nil {
			deep = append(deep, file)
		}
		if file.unscaled {
			unscaled = append(unscaled, file)
		}
	}
	if len(deep) == 0 {
		return nil
	}
	span := spanOf(deep)
	narrow := span.Width() > 0 && span.Width() < math.MaxUint16/2

	switch trained := r.set.scale; {
	case r.Form == nil && (narrow || unscaled != nil):
		r.set.scale = &span
		r.notes = append(r.notes, fmt.Sprintf("the values of %s of more than 8 bits run from %s, "+
			"and are scaled to that range", quantity.Count(len(deep), "image"), describeRange(span)))
		if err := r.rescale(ctx, deep); err != nil {
			return err
		}
	case unscaled != nil:
		r.set.scale = new(spanOf(unscaled))
		r.warnings = append(r.warnings, fmt.Sprintf("the net was trained on no images of signed, 32-bit "+
			"or fractional values, so these are scaled to their own range, %s (first: %s)",
			describeRange(*r.set.scale), unscaled[0].path))
		err := r.rescale(ctx, unscaled)
		r.set.scale = nil
		return err
	case trained != nil && isFarOutside(span, *trained):
		r.warnings = append(r.warnings, fmt.Sprintf("the images' values run from %s, and are clipped "+
			"to those that the net was trained on, %s", describeRange(span), describeRange(*trained)))
	}
	r.warnOfFewLevels(deep)
	return nil
}

func spanOf(files []*imageFile) imagefile.Range {
	span := imagefile.EmptyRange()
	for _, file := range files {
		span = span.Union(*file.span)
	}
	if span.Low > span.High { // every sample is NaN or transparent
		return imagefile.Range{}
	}
	return span
}

// isFarOutside allows a tenth, since new images always hold a few new extremes.
func isFarOutside(span, trained imagefile.Range) bool {
	return span.Union(trained).Width() > 1.1*trained.Width()
}

// warnOfFewLevels is for a range that does not suit most images, as when one has a saturated pixel.
func (r *fileReader) warnOfFewLevels(deep []*imageFile) {
	const fewest = 16
	scale := imagefile.Range{High: math.MaxUint16}
	if r.set.scale != nil {
		scale = *r.set.scale
	}
	flat, widest := 0, deep[0]
	for _, file := range deep {
		if width := file.span.Width(); width > 0 && 255*width < fewest*scale.Width() {
			flat++
		}
		if file.span.Width() > widest.span.Width() {
			widest = file
		}
	}
	if 2*flat > len(deep) {
		r.warnings = append(r.warnings, fmt.Sprintf("%d of the %d images of more than 8 bits keep fewer "+
			"than %d levels, since black to white is %s (the widest, from %s: %s)",
			flat, len(deep), fewest, describeRange(scale), describeRange(*widest.span), widest.path))
	}
}

func describeRange(r imagefile.Range) string { return fmt.Sprintf("%.6g to %.6g", r.Low, r.High) }
