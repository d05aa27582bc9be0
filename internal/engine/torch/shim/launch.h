// Runs a kernel of cuda/: on the GPU, in order with ATen's kernels, or as a loop on the CPU.
#pragma once

#include <ATen/Parallel.h>

#include <cmath>
#include <type_traits>

#include "call.h"
#include "driver.h"

// NVRTC is given the files that are listed here, in this order.
#include "cuda/threads.cuh"
#include "cuda/dense.cuh"
#include "cuda/sparse.cuh"
#include "cuda/image.cuh"
#include "cuda/winograd.cuh"
#include "cuda/attention.cuh"
#include "cuda/lstm.cuh"

struct Blocks {
  Int count;
  int threads = own::block_threads;
  Int floats = 0; // of each one's memory
};

inline Int divide_up(Int n, Int by) { return (n + by - 1) / by; }
inline Blocks by_element(Int n) { return {divide_up(n, own::block_threads)}; }
inline Blocks by_warp(Int n) { return {divide_up(n, own::block_warps)}; }

template <class... Parameters>
void launch(const char* name, void (*kernel)(Parameters...), Blocks blocks,
            std::type_identity_t<Parameters>... arguments) {
  if (blocks.count == 0) return;
  if (!state.device.is_cuda()) {
    at::parallel_for(0, blocks.count, 16, [&](Int first, Int end) {
      std::vector<float> memory(blocks.floats);
      own::current_memory = memory.data();
      for (Int block = first; block < end; block++) {
        own::current_block = block;
        kernel(arguments...);
      }
    });
    return;
  }
  void*& function = state.functions[name];
  if (!function) driver::call("cuModuleGetFunction", &function, state.module, name);
  static void* const launch_kernel = driver::cuda("cuLaunchKernel");
  void* addresses[] = {&arguments...};
  const unsigned count = blocks.count;
  const unsigned threads = blocks.threads;
  const unsigned bytes = blocks.floats * sizeof(float);
  const int status = driver::invoke(launch_kernel, function, count, 1u, 1u, threads, 1u, 1u, bytes,
                                    state.stream, addresses, driver::none);
  driver::check(status, name);
}

#define LAUNCH(kernel, ...) launch(#kernel, own::kernel, __VA_ARGS__)
