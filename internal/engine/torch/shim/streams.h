// Each device's thread has streams of its own, so that the runs on one GPU overlap.
#pragma once

#include <c10/core/impl/VirtualGuardImpl.h>

#include "call.h"
#include "driver.h"

namespace streams {

struct Set {
  void* working = nullptr;
  void* capturing = nullptr;
  void* beside = nullptr; // the capturing one
  void* event = nullptr;
};

// own returns the thread's on its GPU. They outlive a device, as the memory that is cached for them does.
inline const Set& own() {
  thread_local std::map<int, Set> by_gpu;
  Set& set = by_gpu[state.device.index()];
  if (set.working) return set;
  constexpr unsigned non_blocking = 1;
  constexpr unsigned without_timing = 2;
  for (void** stream : {&set.working, &set.capturing, &set.beside}) {
    driver::call("cuStreamCreate", stream, non_blocking);
  }
  driver::call("cuEventCreate", &set.event, without_timing);
  return set;
}

// enter sends ATen's kernels and ours to a stream. ATen knows one that it did not make by its address.
inline void enter(void* stream) {
  const auto id = reinterpret_cast<c10::StreamId>(stream);
  c10::impl::VirtualGuardImpl(at::kCUDA).exchangeStream(c10::Stream(c10::Stream::UNSAFE, state.device, id));
  state.stream = stream;
}

inline void wait(void* waiting, void* awaited) {
  driver::call("cuEventRecord", own().event, awaited);
  driver::call("cuStreamWaitEvent", waiting, own().event, 0u);
}

// side_by_side makes two branches of a graph, which fill the GPU better than either does. Outside a
// graph the host is the limit, and they run in turn.
template <class First, class Second>
void side_by_side(First first, Second second) {
  if (!state.capture) {
    first();
    second();
    return;
  }
  wait(own().beside, own().capturing);
  first();
  enter(own().beside);
  second();
  enter(own().capturing);
  wait(own().capturing, own().beside);
}

} // namespace streams
