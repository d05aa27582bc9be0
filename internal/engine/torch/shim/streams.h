// Each device's thread has streams of its own, so that the runs on one GPU overlap.
#pragma once

#include <c10/core/impl/VirtualGuardImpl.h>

#include "call.h"
#include "driver.h"

namespace streams {

struct Pair {
  void* working = nullptr;
  void* capturing = nullptr;
};

// own returns the thread's on its GPU. They outlive a device, as the memory that is cached for them does.
inline const Pair& own() {
  thread_local std::map<int, Pair> by_gpu;
  Pair& pair = by_gpu[state.device.index()];
  constexpr unsigned non_blocking = 1;
  if (!pair.working) {
    driver::call("cuStreamCreate", &pair.working, non_blocking);
    driver::call("cuStreamCreate", &pair.capturing, non_blocking);
  }
  return pair;
}

// enter sends ATen's kernels and ours to a stream. ATen knows one that it did not make by its address.
inline void enter(void* stream) {
  const auto id = reinterpret_cast<c10::StreamId>(stream);
  c10::impl::VirtualGuardImpl(at::kCUDA).exchangeStream(c10::Stream(c10::Stream::UNSAFE, state.device, id));
  state.stream = stream;
}

} // namespace streams
