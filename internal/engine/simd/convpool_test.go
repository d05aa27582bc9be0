package simd

import "slices"

// testPoolPlanes has whole numbers, so that there are ties and no rounding decides them.
func testPoolPlanes(k *Set, s *source) {
	whole := func(n int) []float32 {
		x := s.floats(n)
		for i, v := range x {
			x[i] = float32(int(v))
		}
		return x
	}
	p := &Planes{Down: 1 + s.IntN(3), Across: 1 + s.IntN(20), Lower: 1 + s.IntN(20)}
	for range 2 + 2*s.IntN(9) {
		p.Taps = append(p.Taps, s.Int32N(50))
	}
	windows := p.Down * p.Across
	p.Plane = windows + 15
	p.Image, p.Weights = whole(220), whole(len(p.Taps)/2*PlaneChannels)
	p.Values = make([]float32, PlaneChannels*p.Plane)
	p.Choices = make([]float32, PlaneChannels*p.Plane)
	if k.PoolPlanes == nil {
		plainPoolPlanes(p)
	} else {
		k.PoolPlanes(p)
	}
	for _, planes := range [][]float32{p.Values, p.Choices} {
		plain.CopyRows(s.floats(PlaneChannels*windows), planes, PlaneChannels, windows, windows, p.Plane)
	}
}

func plainPoolPlanes(p *Planes) {
	for o := range PlaneChannels {
		for window := range p.Down * p.Across {
			pixels := make([]float32, 4)
			for corner := range pixels {
				image := p.Image[(window/p.Across*2+corner/2)*p.Lower+window%p.Across:]
				for tap := range len(p.Taps) / 2 {
					pixels[corner] += p.Weights[tap*PlaneChannels+o] * image[p.Taps[2*tap+corner%2]]
				}
			}
			p.Values[o*p.Plane+window] = slices.Max(pixels)
			p.Choices[o*p.Plane+window] = float32(slices.Index(pixels, slices.Max(pixels)))
		}
	}
}

func testListChosen(k *Set, s *source) {
	n := 8 * s.IntN(9)
	dy, choice, windows := s.floats(n), s.floats(n), make([]int32, n)
	for i := range n {
		dy[i] *= float32(s.IntN(2)) // zeros of both signs
		choice[i] = float32(s.IntN(4))
		windows[i] = s.Int32N(900)
	}
	weight, index := make([]float32, n), make([]int32, n)
	count := k.ListChosen(dy, choice, weight, index, windows, &Corners{0, 1, 30, 31})
	s.keep(float32(count))
	for i := range count {
		s.keep(weight[i])
		s.keep(float32(index[i]))
	}
}
