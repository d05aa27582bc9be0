// How a kernel of this folder spreads its work over threads.
//
// These files are compiled twice: by NVRTC for the GPU, and as plain C++ for PyTorch's CPU, where a
// block has one thread. So a kernel never names its thread, and only loops over the ranges below.
// They include nothing, as NVRTC is given them end to end with this one first.

namespace own {

using Int = long;

constexpr int block_threads = 256; // unless a kernel asks for another number
constexpr int block_warps = block_threads / 32;

#ifdef __CUDACC__

#define KERNEL extern "C" __global__ void
#define KERNEL_OF(threads) extern "C" __global__ void __launch_bounds__(threads)
#define DEVICE __device__ __forceinline__
#define SHARED __shared__
#define UNROLL _Pragma("unroll")

constexpr int warp_lanes = 32;

DEVICE Int block() { return blockIdx.x; }
DEVICE int thread() { return threadIdx.x; }
DEVICE int threads() { return blockDim.x; }

// meet waits for all threads of the block.
DEVICE void meet() { __syncthreads(); }

// block_memory has as many floats as the launch asked for.
DEVICE float* block_memory() {
  extern __shared__ __align__(16) float memory[];
  return memory;
}

DEVICE float warp_sum(float x) {
  for (int step = 16; step > 0; step /= 2) x += __shfl_xor_sync(~0u, x, step);
  return x;
}

DEVICE float warp_max(float x) {
  for (int step = 16; step > 0; step /= 2) x = fmaxf(x, __shfl_xor_sync(~0u, x, step));
  return x;
}

// Private holds a value in the registers of each of a block's n threads.
template <class T, int n>
struct Private {
  T value;
  DEVICE T& operator[](int) { return value; }
};

#else

#define KERNEL inline void
#define KERNEL_OF(threads) inline void
#define DEVICE inline
#define SHARED
#define UNROLL _Pragma("GCC unroll 36")

constexpr int warp_lanes = 1;

inline thread_local Int current_block;
inline thread_local float* current_memory;

inline Int block() { return current_block; }
inline int thread() { return 0; }
inline int threads() { return 1; }
inline void meet() {}
inline float* block_memory() { return current_memory; }
inline float warp_sum(float x) { return x; }
inline float warp_max(float x) { return x; }

template <class T, int n>
struct Private {
  T values[n];
  T& operator[](int i) { return values[i]; }
};

#endif

constexpr float lowest = -3.4028234e38f;

template <class T>
DEVICE T least(T a, T b) {
  return a < b ? a : b;
}

// rectified is ReLU, and lets a NaN through.
DEVICE float rectified(float x) { return x < 0 ? 0 : x; }

template <class T>
struct Range {
  T at, stop, step;

  DEVICE Range begin() const { return *this; }
  DEVICE Range end() const { return *this; }
  DEVICE T operator*() const { return at; }
  DEVICE void operator++() { at += step; }
  DEVICE bool operator!=(const Range&) const { return at < stop; }
};

// Tasks is a Range of which a GPU's thread has one value at most, and the CPU's has all.
struct Tasks {
  Int at, stop;

  DEVICE Tasks begin() const { return *this; }
  DEVICE Tasks end() const { return *this; }
  DEVICE Int operator*() const { return at; }
  DEVICE void operator++() { at = warp_lanes == 1 ? at + 1 : stop; }
  DEVICE bool operator!=(const Tasks&) const { return at < stop; }
};

// elements shares 0 to n − 1 among all threads of a launch that is by_element(n).
DEVICE Tasks elements(Int n) {
  const Int first = block() * block_threads;
  return {first + thread(), least(n, first + block_threads)};
}

// warp_tasks shares 0 to n − 1 among the warps of a launch that is by_warp(n).
DEVICE Tasks warp_tasks(Int n) {
  const Int first = block() * block_warps;
  return {first + thread() / warp_lanes, least(n, first + block_warps)};
}

// in_warp and in_block share 0 to n − 1 among the threads of one warp, or one block.
DEVICE Range<int> in_warp(int n) { return {thread() % warp_lanes, n, warp_lanes}; }
DEVICE Range<int> in_block(int n) { return {thread(), n, threads()}; }

// each_thread is in_block for an n that is at most the block's threads, as Private needs.
DEVICE Tasks each_thread(int n) { return {thread(), n}; }

} // namespace own
