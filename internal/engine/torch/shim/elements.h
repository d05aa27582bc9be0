// The kernels that work on one element at a time, and the sums that are their adjoints.
#pragma once

#include "launch.h"

namespace kernels {

void scale(Out dst, Tensor x, double a, double b) {
  LAUNCH(scale, by_value(dst.size), data(dst), data(x), dst.size, a, b);
}

void combine(Out dst, Tensor x, Tensor y, double a, double b) {
  LAUNCH(combine, by_value(dst.size), data(dst), data(x), data(y), dst.size, a, b);
}

struct Spread : own::Spread {
  explicit Spread(Reader& r) : own::Spread{r.get<own::Axis>(), r.get<Int>(), r.get<Int>()} {}
};

void add(Out dst, Tensor x, Tensor y, Spread s, bool relu) {
  LAUNCH(add, by_value(dst.size), data(dst), data(x), data(y), dst.size, s, relu);
}

void mul(Out dst, Tensor x, Tensor y, Spread s) {
  LAUNCH(mul, by_value(dst.size), data(dst), data(x), data(y), dst.size, s);
}

// Strips cuts a sum over each column into enough blocks to fill a GPU, if each gets a full load.
struct Strips : own::Strips {
  Blocks blocks;

  Strips(Int rows, int cols) : own::Strips{rows, cols, 1, workspace()} {
    constexpr Int enough_blocks = 2 * own::Workspace::counters;
    constexpr Int most_parts = 256;
    const Int strips = divide_up(cols, own::strip_columns);
    const Int terms = rows * std::min(cols, own::strip_columns);
    const Int loads = terms / (own::sum_threads * own::terms_at_once);
    parts = std::clamp<Int>(std::min(loads, enough_blocks / strips), 1, most_parts);
    blocks = {strips * parts, own::sum_threads};
  }
};

void reduce(Out dst, Tensor x, Tensor y, Spread s) {
  if (s.over == own::Elements) return y.defined() ? mul(dst, x, y, s) : scale(dst, x, 1, 0);
  if (s.over == own::Rows && s.rows > 1) {
    LAUNCH(row_sums, by_warp(s.rows), data(dst), data(x), data(y), s.rows, s.cols);
    return;
  }
  // One row would have one warp, so it is read as a column.
  const Strips strips = s.over == own::Columns ? Strips(s.rows, s.cols) : Strips(s.cols, 1);
  LAUNCH(column_sums, strips.blocks, data(dst), data(x), data(y), strips);
}

void power(Out dst, Tensor x, double p) { dst.set(x.pow(p)); }

void activate(Out dst, Tensor x, own::Activation f) {
  LAUNCH(activate, by_value(dst.size), data(dst), data(x), dst.size, f);
}

void activate_grad(Out dst, Tensor d, Tensor at, own::Activation f) {
  LAUNCH(activate_grad, by_value(dst.size), data(dst), data(d), data(at), dst.size, f);
}

void dropout(Out dst, Tensor x, double p, Int key) {
  LAUNCH(dropout, by_value(dst.size), data(dst), data(x), dst.size, p, key);
}

} // namespace kernels
