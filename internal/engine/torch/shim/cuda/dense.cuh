// Kernels on plain arrays and matrices, each of which would take ATen several.

namespace own {

// A value is dropped by a hash of the key and its place, the finaliser of SplitMix64.
KERNEL dropout(float* dst, const float* x, Int n, float p, unsigned long key) {
  for (const Int i : elements(n)) {
    unsigned long z = key + 0x9e3779b97f4a7c15ul * (i + 1);
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9ul;
    z = (z ^ (z >> 27)) * 0x94d049bb133111ebul;
    const float uniform = static_cast<unsigned>(z >> 40) * (1.0f / (1 << 24));
    dst[i] = uniform < p ? 0 : x[i] * (1 / (1 - p));
  }
}

KERNEL copy_at(float* dst, const Int* offset, const float* src, Int n) {
  for (const Int i : elements(n)) dst[*offset + i] = src[i];
}

KERNEL one_hot(float* dst, const int* labels, Int rows, int classes) {
  for (const Int i : elements(rows * classes)) dst[i] = labels[i / classes] == i % classes;
}

KERNEL cross_entropy(float* losses, float* slope, const float* logits, const float* targets,
                     Int rows, int cols) {
  for (const Int row : warp_tasks(rows)) {
    const float* x = logits + row * cols;
    float top = lowest;
    for (const int j : in_warp(cols)) top = fmaxf(top, x[j]);
    top = warp_max(top);

    float sum = 0;
    for (const int j : in_warp(cols)) sum += expf(x[j] - top);
    const float log_sum = logf(warp_sum(sum));

    float loss = 0;
    for (const int j : in_warp(cols)) {
      const float log_p = x[j] - top - log_sum;
      const float target = targets[row * cols + j];
      loss -= target * log_p;
      slope[row * cols + j] = expf(log_p) - target;
    }
    loss = warp_sum(loss);
    if (thread() % warp_lanes == 0) losses[row] = loss;
  }
}

// normalize_columns is batch norm with given statistics.
KERNEL normalize_columns(float* y, const float* x, const float* gamma, const float* beta,
                         const float* mean, const float* inv_std, Int n, int cols, bool relu) {
  for (const Int i : elements(n)) {
    const int j = i % cols;
    const float value = (x[i] - mean[j]) * inv_std[j] * gamma[j] + beta[j];
    y[i] = relu ? rectified(value) : value;
  }
}

KERNEL transpose_each(float* dst, const float* x, Int n, int rows, int cols) {
  const Int size = static_cast<Int>(rows) * cols;
  for (const Int i : elements(n)) {
    const Int place = i % size;
    dst[i] = x[i - place + place % rows * cols + place / rows];
  }
}

} // namespace own
