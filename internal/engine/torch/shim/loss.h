// The losses.
#pragma once

#include "launch.h"

namespace kernels {

void log_softmax(Out dst, Tensor x, Int cols) { dst.set(x.view({-1, cols}).log_softmax(1)); }

void cross_entropy(Out losses, Out slope, Tensor logits, Tensor targets) {
  const Int rows = losses.size;
  LAUNCH(cross_entropy, by_warp(rows), data(losses), data(slope), data(logits), data(targets), rows,
         slope.size / rows);
}

void one_hot(Out dst, Host listed) {
  const Tensor labels = listed.upload();
  const Int rows = labels.numel();
  LAUNCH(one_hot, by_element(dst.size), data(dst), data<int>(labels), rows, dst.size / rows);
}

} // namespace kernels
