package testnet

import (
	"bytes"
	"image"
	"image/color"
	"image/jpeg"
	"math"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/curbench-go/curbench/data"
	"github.com/curbench-go/curbench/data/vision"
	"github.com/curbench-go/curbench/internal/disk/atomicfile"
	"github.com/curbench-go/curbench/internal/engine/checknets"
	"github.com/curbench-go/curbench/internal/testkit/testenv"
	"github.com/curbench-go/curbench/internal/weights"
	"github.com/curbench-go/curbench/model"
	"github.com/curbench-go/curbench/nn"
)

// ImageModel writes a pretrained model for small images, with random weights, and returns its folder.
func ImageModel(t testing.TB, architecture string) string {
	t.Helper()
	dir := testenv.Folder(t, checknets.ImageModel(architecture, false))
	spec, err := model.Find(dir)
	testenv.Must(t, err)
	plan, err := spec.Plan(t.Context(), model.Task{Dataset: &data.Dataset{Examples: &vision.Set{}}})
	testenv.Must(t, err)

	scope, stream := nn.NewScope(testenv.Device(t, 1), 0), rand.New(rand.NewPCG(1, 2))
	plan.Body(scope)
	file := weights.File{Arrays: map[string]weights.Array{}}
	for _, e := range scope.Entries() {
		shape, values := e.Tensor.Shape(), make([]float32, e.Tensor.Len())
		centre, reach := float32(0), float32(0.3)
		switch isWeight := strings.HasSuffix(e.Name, "weight"); {
		case isWeight && len(shape) > 1:
			reach = float32(math.Sqrt(3 * float64(shape[0]) / float64(len(values))))
		case isWeight || strings.HasSuffix(e.Name, "running_var") || strings.HasSuffix(e.Name, "lambda1"):
			centre = 1
		}
		for i := range values {
			values[i] = centre + reach*(2*stream.Float32()-1)
		}
		file.Arrays[e.Name] = weights.Array{Shape: shape, Values: values}
	}
	testenv.Must(t, atomicfile.Write(filepath.Join(dir, "model.safetensors"), file.Write))
	return dir
}

// Photo draws stripes with sharp edges and some noise. The class decides their colour.
func Photo(class, number, width, height int) *image.NRGBA {
	stream := rand.New(rand.NewPCG(uint64(class), uint64(number)))
	photo := image.NewNRGBA(image.Rect(0, 0, width, height))
	slope, period := stream.IntN(4), 9+stream.IntN(20)
	for y := range height {
		for x := range width {
			levels := [3]uint8{uint8(stream.IntN(40)), uint8(stream.IntN(40)), uint8(stream.IntN(40))}
			if (x+slope*y)%period > period/3 {
				levels[class%3] += 215
			}
			photo.SetNRGBA(x, y, color.NRGBA{levels[0], levels[1], levels[2], 255})
		}
	}
	return photo
}

// JPEG returns an image's file. Unless orientation is 0, it has an EXIF block with that.
func JPEG(photo image.Image, orientation byte) string {
	var content bytes.Buffer
	_ = jpeg.Encode(&content, photo, nil)
	if orientation == 0 {
		return content.String()
	}
	exif := "\xff\xe1\x00\x22Exif\x00\x00II*\x00\x08\x00\x00\x00\x01\x00\x12\x01\x03\x00\x01\x00\x00\x00" +
		string([]byte{orientation, 0, 0, 0, 0, 0, 0, 0})
	return content.String()[:2] + exif + content.String()[2:]
}
