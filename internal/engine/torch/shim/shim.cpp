// The library's entry points. It reaches CUDA through ATen's device-neutral interfaces and driver.h,
// so it needs no CUDA toolkit, and all but the lines under is_cuda run on the CPU too.
#include <torch/version.h>

#if TORCH_VERSION_MAJOR * 100 + TORCH_VERSION_MINOR < 209
#error "curbench needs PyTorch 2.9 or later"
#endif

#include <ATen/DeviceAccelerator.h>
#include <ATen/Parallel.h>
#include <c10/core/CachingDeviceAllocator.h>
#include <c10/core/impl/VirtualGuardImpl.h>

#include <shared_mutex>
#include <string>

#include "conv.h"
#include "dense.h"
#include "graph.h"
#include "image.h"
#include "sequence.h"
#include "sparse.h"

namespace {

// allocated counts what was asked for, without the rounding that depends on what is cached.
c10::CachingAllocator::Stat allocated() {
  if (!state.device.is_cuda()) return {};
  return at::accelerator::getDeviceStats(state.device.index()).requested_bytes[0];
}

} // namespace

namespace kernels {

// gpu is negative for the CPU.
void open(int gpu, int threads, Host source, Host libraries, Host shim) {
  at::set_num_threads(threads);
  at::globalContext().setFlushDenormal(true);
  at::globalContext().setDeterministicCuDNN(true);
  if (gpu < 0) return;
  state.device = at::Device(at::kCUDA, static_cast<c10::DeviceIndex>(gpu));
  at::globalContext().lazyInitDevice(at::kCUDA);
  c10::impl::VirtualGuardImpl(at::kCUDA).setDevice(state.device);
  // The first kernel binds the GPU to this thread, and fails if this PyTorch has no code for it.
  scratch({1}).fill_(0);
  state.module = driver::load(gpu, source.text(), libraries.text(), shim.text());
  // cuBLAS takes a workspace for each stream, which is no part of a run's memory.
  for (void* stream : {streams::own().beside, streams::own().capturing, streams::own().working}) {
    streams::enter(stream);
    const Tensor x = at::ones({64, 64}, state.floats());
    at::_addmm_activation(x[0], x, x.mm(x)).cpu();
  }
}

void close() {
  replayer = {};
  state = {};
}

// It ends its batch, as with_precision looks at the precision once for each.
void set_precision(int precision) { state.precision = static_cast<Precision>(precision); }

void reset_peak() {
  if (state.device.is_cuda()) at::accelerator::resetPeakStats(state.device.index());
}

void allocated_bytes(void* answer) { *static_cast<Int*>(answer) = allocated().current; }

void free_bytes(void* answer) {
  size_t free = sysconf(_SC_AVPHYS_PAGES) * sysconf(_SC_PAGESIZE);
  size_t total = 0;
  if (state.device.is_cuda()) driver::call("cuMemGetInfo_v2", &free, &total);
  *static_cast<Int*>(answer) = free;
}

} // namespace kernels

namespace {

#define KERNELS(X)                                                                              \
  X(open) X(close) X(set_precision) X(reset_peak) X(allocated_bytes) X(free_bytes)              \
  X(upload) X(upload_part) X(release) X(fill) X(download) X(copy) X(copy_at)                    \
  X(scale) X(combine) X(add) X(mul) X(reduce) X(power) X(activate) X(activate_grad) X(dropout)  \
  X(matmul) X(normalize) X(normalize_grad) X(inv_std)                                           \
  X(log_softmax) X(cross_entropy) X(one_hot) X(clip) X(adam)                                    \
  X(aggregate) X(mix) X(entry_dots) X(entry_softmax) X(entry_softmax_grad) X(add_rows)          \
  X(conv) X(conv_grad) X(max_pool) X(max_pool_grad) X(transpose_each) X(blur) X(crop)           \
  X(max_pool3) X(max_pool3_grad) X(max_pool3_tangent)                                           \
  X(attention) X(attention_grad) X(attention_tangent) X(lstm) X(lstm_grad) X(lstm_tangent)
#define NAME(kernel) #kernel " "
#define CALLER(kernel) [](Reader& r) { r.call(kernels::kernel); },

void (*const callers[])(Reader&) = {KERNELS(CALLER)};

// ATen's warnings advise Python programmers, at every step.
struct Silence : c10::WarningHandler {
  void process(const c10::Warning&) override {}
};

thread_local std::string failure;

// with_precision runs body under this device's choice of TF32, for which ATen has one switch in
// the whole process. Devices that agree with the switch run side by side. One that has to turn it
// runs alone.
template <class Body>
void with_precision(Body body) {
  static std::shared_mutex mutex;
  static std::optional<bool> allowed;
  const bool wanted = state.precision == TF32;
  {
    const std::shared_lock together(mutex);
    if (allowed == wanted) return body();
  }
  const std::unique_lock alone(mutex);
  at::globalContext().setAllowTF32CuBLAS(wanted);
  at::globalContext().setAllowTF32CuDNN(wanted);
  allowed = wanted;
  body();
}

} // namespace

extern "C" {

const char* curbench_kernels() { return KERNELS(NAME); }

Int curbench_gpus() {
  try {
    return static_cast<Int>(at::hasCUDA() ? at::detail::getCUDAHooks().deviceCount() : 0);
  } catch (const std::exception&) {
    return 0;
  }
}

// curbench_run does the commands, and sets peak to the GPU allocator's. It returns an error's text,
// or "".
const char* curbench_run(const Int* words, Int count, Int batch, Int* peak) {
  Silence silence;
  const c10::WarningUtils::WarningHandlerGuard guard(&silence);
  failure.clear();
  try {
    const auto commands = [&] {
      for (Reader r{words}; r.next < words + count;) callers[r.get<Int>()](r);
    };
    with_precision([&] { replayer.run(static_cast<Batch>(batch), words, count, commands); });
    *peak = allocated().peak;
  } catch (const c10::Error& e) {
    failure = e.what_without_backtrace();
  } catch (const std::exception& e) {
    failure = e.what();
  } catch (...) {
    failure = "an unknown exception";
  }
  return failure.c_str();
}
}
