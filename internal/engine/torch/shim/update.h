// The optimisers' kernels.
#pragma once

#include "launch.h"

namespace kernels {

void clip(std::vector<Tensor> gradients, double limit) {
  const Tensor norm = at::stack(at::_foreach_norm(gradients)).norm();
  at::_foreach_mul_(gradients, (limit / (norm + 1e-6)).clamp_max_(1));
}

void adam(std::vector<Tensor> values, std::vector<Tensor> gradients, std::vector<Tensor> means,
          std::vector<Tensor> squares, Int step, double rate, double beta1, double beta2,
          double eps, double decay) {
  own::Adam a = {};
  a.rate1 = 1 - beta1;
  a.rate2 = 1 - beta2;
  a.decay = decay;
  a.step = rate / (1 - std::pow(beta1, step));
  a.unbias = 1 / std::sqrt(1 - std::pow(beta2, step));
  a.eps = eps;

  const Int count = values.size();
  for (Int first = 0; first < count; first += own::Adam::most_slots) {
    Int blocks = 0;
    for (Int i = first; i < std::min(count, first + own::Adam::most_slots); i++) {
      const Int size = values[i].numel();
      const Int end = blocks + by_value(size).count;
      a.slots[i - first] = {
          data(values[i]), data(gradients[i]), data(means[i]), data(squares[i]), size, blocks, end};
      blocks = end;
    }
    LAUNCH(adam, Blocks{blocks}, a);
  }
}

} // namespace kernels
