package subject

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/curbench-go/curbench/internal/describe"
	"github.com/curbench-go/curbench/internal/maths/copies"
	"github.com/curbench-go/curbench/tensor"
)

// Sketch projects the rows' surfaces on random directions, which keeps their distances.
func (s *Subject) Sketch(ctx context.Context, surface describe.Surface, rows []int) ([]copies.Sketch, error) {
	const chunk = 256
	cpu, err := tensor.Open("cpu", s.Env.Threads)
	if err != nil {
		return nil, err
	}
	defer cpu.Close()
	width := surface.Width
	stream := s.Key.For("directions").Rand()
	values := make([]float32, copies.Width*width)
	for i := range values {
		values[i] = float32(stream.NormFloat64() / math.Sqrt(copies.Width))
	}
	constants := cpu.NewTape(tensor.Mode{})
	defer constants.Release()
	directions := constants.Constant(values, copies.Width, width)

	sketches := make([]copies.Sketch, 0, len(rows))
	for some := range slices.Chunk(rows, chunk) {
		surfaces, err := surface.Load(some, s.each(ctx))
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		tape := cpu.NewTape(tensor.Mode{})
		projected := tape.Linear(tape.Constant(surfaces, len(some), width), directions, nil)
		for sketch := range slices.Chunk(projected.Values(), copies.Width) {
			sketches = append(sketches, copies.Sketch(sketch))
		}
		tape.Release()
		if progress := s.Env.Store.Progress; progress != nil {
			progress("comparing examples", int64(len(sketches)), int64(len(rows)))
		}
	}
	return sketches, nil
}
