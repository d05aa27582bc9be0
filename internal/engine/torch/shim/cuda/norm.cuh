// Batch and layer norm: y = γ·x̂ + β, with x̂ = (x − mean)·inv_std by column or by row.
//
// With g = γ·dy, and means over what the statistics are of, dx = inv_std·(g − mean g − x̂·mean g·x̂).

namespace own {

struct Norm {
  const float* x;
  const float* gamma;
  float* mean;
  float* inv_std;
  Int rows;
  int cols;
  float eps;

  // unit is x̂ at place i, with the statistics of row or column k.
  DEVICE float unit(Int i, Int k) const { return (x[i] - mean[k]) * inv_std[k]; }
};

// Running is device.Running. Its arrays may be null.
struct Running {
  float* mean;
  float* variance;
  float momentum;
};

// Moments are merged by the rule of Chan, Golub and LeVeque, in which nothing cancels.
struct Moments {
  float count, mean, squares; // the last are of the distances from the mean

  DEVICE Moments operator+(Moments other) const {
    const float all = count + other.count;
    const float share = other.count * reciprocal(all);
    const float gap = other.mean - mean;
    return {all, mean + gap * share, squares + other.squares + gap * gap * count * share};
  }
};

KERNEL_OF(sum_threads) column_statistics(Norm n, Running running, Strips s) {
  const auto term = [&](Int row, int col) { return Moments{1, n.x[row * n.cols + col], 0}; };
  sum_columns<Moments>(s, term, [&](int col, Moments m) {
    n.mean[col] = m.mean;
    n.inv_std[col] = 1 / sqrtf(m.squares / n.rows + n.eps);
    if (!running.mean) return;
    const float unbiased = m.squares / (n.rows - 1);
    running.mean[col] += running.momentum * (m.mean - running.mean[col]);
    running.variance[col] += running.momentum * (unbiased - running.variance[col]);
  });
}

KERNEL inv_std(float* dst, const float* variance, Int n, float eps) {
  for (const Int i : elements(n)) dst[i] = 1 / sqrtf(variance[i] + eps);
}

// normalize_columns takes the statistics as they are.
KERNEL normalize_columns(float* y, Norm n, const float* beta, bool relu) {
  set_each(y, n.rows * n.cols, [&](Int i) {
    const int col = i % n.cols;
    const float value = n.unit(i, col) * n.gamma[col] + beta[col];
    return relu ? rectified(value) : value;
  });
}

KERNEL normalize_rows(float* y, Norm n, const float* beta, bool relu) {
  for (const Int row : warp_tasks(n.rows)) {
    const float* x = n.x + row * n.cols;
    float sum = 0;
    for (const int j : in_warp(n.cols)) sum += x[j];
    const float mean = warp_sum(sum) / n.cols;

    float squares = 0;
    for (const int j : in_warp(n.cols)) squares += (x[j] - mean) * (x[j] - mean);
    const float inv_std = 1 / sqrtf(warp_sum(squares) / n.cols + n.eps);

    for (const int j : in_warp(n.cols)) {
      const float value = (x[j] - mean) * inv_std * n.gamma[j] + beta[j];
      y[row * n.cols + j] = relu ? rectified(value) : value;
    }
    if (thread() % warp_lanes != 0) continue;
    n.mean[row] = mean;
    n.inv_std[row] = inv_std;
  }
}

struct NormFlow {
  float gamma, beta;

  DEVICE NormFlow operator+(NormFlow other) const {
    return {gamma + other.gamma, beta + other.beta};
  }
};

KERNEL_OF(sum_threads)
norm_weights_grad(float* d_gamma, float* d_beta, const float* dy, Norm n, Axis over, Strips s) {
  const auto term = [&](Int row, int col) {
    const Int i = row * n.cols + col;
    return NormFlow{dy[i] * n.unit(i, over == Rows ? row : col), dy[i]};
  };
  sum_columns<NormFlow>(s, term, [&](int col, NormFlow flow) {
    d_gamma[col] = flow.gamma;
    d_beta[col] = flow.beta;
  });
}

// By column, the two means are γ·dβ and γ·dγ over the rows. Fixed statistics pass on no gradient.
KERNEL normalize_columns_grad(float* dx, const float* dy, const float* d_gamma, const float* d_beta,
                              Norm n, bool fixed) {
  const float share = 1.0f / n.rows;
  set_each(dx, n.rows * n.cols, [&](Int i) {
    const int col = i % n.cols;
    const float by_statistics = share * (d_beta[col] + n.unit(i, col) * d_gamma[col]);
    return n.gamma[col] * n.inv_std[col] * (fixed ? dy[i] : dy[i] - by_statistics);
  });
}

KERNEL normalize_rows_grad(float* dx, const float* dy, Norm n) {
  for (const Int row : warp_tasks(n.rows)) {
    const Int first = row * n.cols;
    const float mean = n.mean[row];
    const float inv_std = n.inv_std[row];
    const auto g = [&](int j) { return n.gamma[j] * dy[first + j]; };
    const auto unit = [&](int j) { return (n.x[first + j] - mean) * inv_std; };

    float sum = 0;
    float dot = 0;
    for (const int j : in_warp(n.cols)) {
      sum += g(j);
      dot += g(j) * unit(j);
    }
    const float offset = warp_sum(sum) / n.cols;
    const float slope = warp_sum(dot) / n.cols;
    for (const int j : in_warp(n.cols)) dx[first + j] = inv_std * (g(j) - offset - unit(j) * slope);
  }
}

} // namespace own
