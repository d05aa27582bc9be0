package simd

import (
	"math"
	"slices"
)

// plain is the reference for the other sets, and what runs where there is no other.
var plain = Set{
	Name:     "go",
	Products: plainProducts,

	Gather:       plainGather,
	GatherHeads:  func(r *Rows, heads int) { byHeads(plainGather, r, heads) },
	Scatter:      plainScatter,
	GatherLines:  gatherByLines(plainGather),
	ScatterLines: scatterByLines(plainScatter),
	ListChosen:   plainListChosen,
	CopyRows: func(dst, src []float32, rows, cols, dstStride, srcStride int) {
		for i := range rows {
			copy(dst[i*dstStride:][:cols], src[i*srcStride:][:cols])
		}
	},
	AddRows: func(dst, src []float32, rows, cols, dstStride, srcStride int) {
		for i := range rows {
			for j, v := range src[i*srcStride:][:cols] {
				dst[i*dstStride+j] += v
			}
		}
	},
	Pool: func(dst, x []float32, windows, channels, line int) {
		for i := range windows * channels {
			at := i + i/channels*channels
			dst[i] = max(x[at], x[at+channels], x[at+line], x[at+line+channels])
		}
	},
	PoolGrad: func(d, dst, x []float32, windows, channels, line int) {
		for i := range windows * channels {
			at := i + i/channels*channels
			first := at
			for _, corner := range [...]int{at, at + channels, at + line, at + line + channels} {
				dst[corner] = 0
				if x[corner] > x[first] {
					first = corner
				}
			}
			dst[first] = d[i]
		}
	},
	PoolChoice: func(dst, choice, x []float32, windows, channels, line int) {
		for window := range windows {
			for i := window * channels; i < (window+1)*channels; i++ {
				at := i + window*channels
				corners := [...]float32{x[at], x[at+channels], x[at+line], x[at+line+channels]}
				dst[i] = max(corners[0], corners[1], corners[2], corners[3])
				choice[i] = float32(max(slices.Index(corners[:], dst[i]), 0))
			}
		}
	},

	Axpby: func(dst, x, y []float32, a, b float32) {
		for i := range dst {
			dst[i] = a*x[i] + b*y[i]
		}
	},
	Scale: func(dst, x []float32, a, b float32) {
		for i := range dst {
			dst[i] = a*x[i] + b
		}
	},
	Mul: func(dst, x, y []float32) {
		for i := range dst {
			dst[i] = x[i] * y[i]
		}
	},
	MulAdd: func(dst, x, y, z []float32) {
		for i := range dst {
			dst[i] = x[i]*y[i] + z[i]
		}
	},
	AddReLU: func(dst, x, y []float32) {
		for i := range dst {
			dst[i] = max(x[i]+y[i], 0)
		}
	},
	Exp: func(dst, x []float32, a, b float32) {
		for i := range dst {
			dst[i] = float32(math.Exp(float64(a)*float64(x[i]) + float64(b)))
		}
	},

	Leaky:        func(dst, x []float32, slope float32) { plainLeakyGrad(dst, x, x, slope) },
	LeakyGrad:    plainLeakyGrad,
	ELU:          each(func(x float64) float64 { return max(x, 0) + math.Expm1(min(x, 0)) }),
	ELUGrad:      times(func(y float64) float64 { return min(y, 0) + 1 }),
	Tanh:         each(math.Tanh),
	TanhGrad:     times(func(y float64) float64 { return 1 - y*y }),
	Sigmoid:      each(func(x float64) float64 { return 1 / (1 + math.Exp(-x)) }),
	SigmoidGrad:  times(func(y float64) float64 { return y * (1 - y) }),
	GELU:         each(func(x float64) float64 { return x * normalCDF(x) }),
	GELUGrad:     times(func(x float64) float64 { return normalCDF(x) + x*math.Exp(-x*x/2)/math.Sqrt(2*math.Pi) }),
	GELUTanh:     each(func(x float64) float64 { return x * (1 + geluTanh(x)) / 2 }),
	GELUTanhGrad: times(geluTanhSlope),

	Dropout: func(dst, x []float32, first, key, cut uint32, scale float32) {
		for i := range dst {
			h := first + uint32(i)
			h = (h^h>>16)*0x7feb352d ^ key
			h = (h ^ h>>15) * 0x846ca68b
			dst[i] = x[i] * scale
			if h>>8 < cut {
				dst[i] = 0
			}
		}
	},
	Adam: func(p, m, v, g []float32, rate1, rate2, decay, step, unbias, eps float32) {
		for i := range p {
			grad := g[i]
			m[i] += rate1 * (grad - m[i])
			v[i] += rate2 * (grad*grad - v[i])
			p[i] = decay*p[i] - step*m[i]/(float32(math.Sqrt(float64(v[i])))*unbias+eps)
		}
	},

	Sum: func(x []float32) (sum float32) {
		for _, v := range x {
			sum += v
		}
		return sum
	},
	Max: func(x []float32) float32 {
		most := float32(math.Inf(-1))
		for _, v := range x {
			most = max(most, v)
		}
		return most
	},
	Dot: plainDot,
	Deviation: func(x []float32, mean float32) (sum float32) {
		for _, v := range x {
			sum += (v - mean) * (v - mean)
		}
		return sum
	},
	Dots: func(dst, x, y []float32, cols int) {
		for i := range dst {
			dst[i] = plainDot(x[i*cols:][:cols], y[i*cols:])
		}
	},

	ColumnSum: func(x, sum []float32) {
		for row := 0; row < len(x); row += len(sum) {
			for j := range sum {
				sum[j] += x[row+j]
			}
		}
	},
	ColumnDot: func(x, y, xMean, yMean, sum []float32) {
		for row := 0; row < len(x); row += len(xMean) {
			for j := range xMean {
				sum[j] += (x[row+j] - xMean[j]) * (y[row+j] - yMean[j])
			}
		}
	},
	Affine: func(dst, x, mean, a, b []float32, floor float32) {
		for row := 0; row < len(dst); row += len(mean) {
			for j := range mean {
				dst[row+j] = max((x[row+j]-mean[j])*a[j]+b[j], floor)
			}
		}
	},
	NormGrad: func(dst, d, x, mean, a, b, c []float32) {
		for row := 0; row < len(dst); row += len(mean) {
			for j := range mean {
				dst[row+j] = a[j]*d[row+j] + b[j]*(x[row+j]-mean[j]) + c[j]
			}
		}
	},

	CountedSum: func(x, sum, n []float32) {
		for i := range len(x) / len(sum) {
			for j := range sum {
				sum[j] += n[i] * x[i*len(sum)+j]
			}
		}
	},
	CountedSquares: func(x, mean, sum, n []float32) {
		for i := range len(x) / len(mean) {
			for j := range mean {
				d := x[i*len(mean)+j] - mean[j]
				sum[j] += n[i] * d * d
			}
		}
	},
	CountedNormGrad: func(dst, d, x, mean, a, b, c, n []float32) {
		for i := range len(dst) / len(mean) {
			for j := range mean {
				at := i*len(mean) + j
				dst[at] = a[j]*d[at] + n[i]*(b[j]*(x[at]-mean[j])+c[j])
			}
		}
	},

	LessMax: func(dst, x []float32, start []int32, cols int) {
		eachColumn(start, cols, func(first, end int) {
			most := float32(math.Inf(-1))
			for at := first; at < end; at += cols {
				most = max(most, x[at])
			}
			for at := first; at < end; at += cols {
				dst[at] = x[at] - most
			}
		})
	},
	OverSum: func(dst, x []float32, start []int32, cols int) {
		eachColumn(start, cols, func(first, end int) {
			var sum float32
			for at := first; at < end; at += cols {
				sum += x[at]
			}
			for at := first; at < end; at += cols {
				dst[at] = x[at] * (1 / sum)
			}
		})
	},
	LessDot: func(dst, x, y []float32, start []int32, cols int) {
		eachColumn(start, cols, func(first, end int) {
			var sum float32
			for at := first; at < end; at += cols {
				sum += x[at] * y[at]
			}
			for at := first; at < end; at += cols {
				dst[at] = x[at] - sum
			}
		})
	},
}

// eachColumn calls body with the range of each column of each segment, whose values lie cols apart.
func eachColumn(start []int32, cols int, body func(first, end int)) {
	for i := range len(start) - 1 {
		for j := range cols {
			body(int(start[i])*cols+j, int(start[i+1])*cols)
		}
	}
}

func each(f func(float64) float64) func(dst, x []float32) {
	return func(dst, x []float32) {
		for i := range dst {
			dst[i] = float32(f(float64(x[i])))
		}
	}
}

func times(slope func(float64) float64) func(dst, d, x []float32) {
	return func(dst, d, x []float32) {
		for i := range dst {
			dst[i] = d[i] * float32(slope(float64(x[i])))
		}
	}
}

func normalCDF(x float64) float64 { return math.Erfc(-x/math.Sqrt2) / 2 }

func geluTanh(x float64) float64 { return math.Tanh(math.Sqrt(2/math.Pi) * (x + 0.044715*x*x*x)) }

func geluTanhSlope(x float64) float64 {
	t := geluTanh(x)
	return (1+t)/2 + x/2*(1-t*t)*math.Sqrt(2/math.Pi)*(1+3*0.044715*x*x)
}

func plainLeakyGrad(dst, d, y []float32, slope float32) {
	for i := range dst {
		if y[i] > 0 {
			dst[i] = d[i]
		} else {
			dst[i] = slope * d[i]
		}
	}
}

func plainDot(x, y []float32) (sum float32) {
	for i, v := range x {
		sum += v * y[i]
	}
	return sum
}

func plainGather(r *Rows) {
	for i := range len(r.Start) - 1 {
		dst := r.Dst[i*r.DstStride:][:r.Cols]
		if !r.Add {
			clear(dst)
		}
		for e := int(r.Start[i]); e < int(r.Start[i+1]); e++ {
			weight := r.Weight[e*r.WeightStride]
			for j, v := range r.Src[int(r.Index[e])*r.SrcStride:][:r.Cols] {
				dst[j] += weight * v
			}
		}
	}
}

func plainScatter(r *Rows) {
	for i := range len(r.Start) - 1 {
		for e := int(r.Start[i]); e < int(r.Start[i+1]); e++ {
			dst, weight := r.Dst[int(r.Index[e])*r.DstStride:], r.Weight[e*r.WeightStride]
			for j, v := range r.Src[i*r.SrcStride:][:r.Cols] {
				dst[j] += weight * v
			}
		}
	}
}
