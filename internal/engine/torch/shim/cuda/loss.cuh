// The loss, and its targets.

namespace own {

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

} // namespace own
