// Batch and layer norm.
#pragma once

#include "elements.h"

namespace kernels {

// Norm is an input, its γ, and device.Norm.
struct Norm : own::Norm {
  own::Axis over;
  bool fixed;

  explicit Norm(Reader& r) {
    const Tensor input = r.get<Tensor>();
    x = data(input);
    gamma = data(r.get<Tensor>());
    over = r.get<own::Axis>();
    cols = r.get<int>();
    rows = input.numel() / cols;
    eps = r.get<double>();
    mean = data(r.get<Tensor>());
    inv_std = data(r.get<Tensor>());
    fixed = r.get<bool>();
  }
};

void normalize(Out y, Norm n, Tensor beta, Tensor mean, Tensor variance, double momentum,
               bool relu) {
  if (n.over == own::Rows) {
    LAUNCH(normalize_rows, by_warp(n.rows), data(y), n, data(beta), relu);
    return;
  }
  if (!n.fixed) {
    const Strips strips(n.rows, n.cols);
    const own::Running running{data(mean), data(variance), static_cast<float>(momentum)};
    LAUNCH(column_statistics, strips.blocks, n, running, strips);
  }
  LAUNCH(normalize_columns, by_value(y.size), data(y), n, data(beta), relu);
}

// dx may be dy, so it comes last.
void normalize_grad(Out dx, Out d_gamma, Out d_beta, Tensor dy, Norm n) {
  const Strips strips(n.rows, n.cols);
  LAUNCH(norm_weights_grad, strips.blocks, data(d_gamma), data(d_beta), data(dy), n, n.over, strips);
  if (n.over == own::Rows) {
    LAUNCH(normalize_rows_grad, by_warp(n.rows), data(dx), data(dy), n);
  } else {
    LAUNCH(normalize_columns_grad, by_value(dx.size), data(dx), data(dy), data(d_gamma),
           data(d_beta), n, n.fixed);
  }
}

void inv_std(Out dst, Tensor variance, double eps) {
  LAUNCH(inv_std, by_element(dst.size), data(dst), data(variance), dst.size, eps);
}

} // namespace kernels
