// Prints the GFLOPS of fused multiply-adds in registers, on as many threads as OpenMP is given.
#include <omp.h>

#include <algorithm>
#include <cstdio>

#if defined(__AVX512F__)
constexpr int lanes = 16;
#elif defined(__AVX2__)
constexpr int lanes = 8;
#else
constexpr int lanes = 4;
#endif
constexpr int chains = 12, steps = 50'000'000;
using vector = float __attribute__((vector_size(4 * lanes)));

int main() {
  static volatile float half = 0.5f, sink;
  double best = 0;
  for (int round = 0; round < 10; round++) {
    double start = omp_get_wtime();
#pragma omp parallel
    {
      vector sums[chains], factor = vector{} + half;
      for (int i = 0; i < chains; i++) sums[i] = vector{} + half * float(i);
      for (int step = 0; step < steps; step++) {
#pragma GCC unroll 12
        for (int i = 0; i < chains; i++) sums[i] = sums[i] * factor + factor;
      }
      vector total{};
      for (int i = 0; i < chains; i++) total += sums[i];
      for (int lane = 0; lane < lanes; lane++) sink = total[lane];
    }
    best = std::max(best, 2e-9 * lanes * chains * steps * omp_get_max_threads() / (omp_get_wtime() - start));
  }
  std::printf("%.1f\n", best);
}
