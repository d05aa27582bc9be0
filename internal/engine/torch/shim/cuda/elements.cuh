// Kernels that work on one element at a time. A destination may be one of the sources.

namespace own {

// A thread reads so many values before it writes any, and so waits for memory only once.
constexpr int thread_values = 4;
constexpr int block_values = block_threads * thread_values;

// each_value calls store(i, value(i)) for 0 to n − 1, in a launch that is by_value(n).
template <class Value, class Store>
DEVICE void each_value(Int n, Value value, Store store) {
  for (const int t : each_thread(block_threads)) {
    const Int first = block() * block_values + t;
    if (first >= n) return;
    float values[thread_values];
    UNROLL for (int k = 0; k < thread_values; k++) {
      const Int i = first + k * block_threads;
      values[k] = value(i < n ? i : first);
    }
    UNROLL for (int k = 0; k < thread_values; k++) {
      const Int i = first + k * block_threads;
      if (i < n) store(i, values[k]);
    }
  }
}

template <class Value>
DEVICE void set_each(float* dst, Int n, Value value) {
  each_value(n, value, [&](Int i, float result) { dst[i] = result; });
}

KERNEL fill(float* dst, Int n, float value) {
  set_each(dst, n, [&](Int) { return value; });
}

KERNEL copy(float* dst, Int dst_stride, const float* src, Int src_stride, Int n, Int cols,
            bool add) {
  const auto place = [&](Int i, Int stride) { return i < cols ? i : i / cols * stride + i % cols; };
  const auto value = [&](Int i) {
    const float x = src[place(i, src_stride)];
    return add ? dst[place(i, dst_stride)] + x : x;
  };
  each_value(n, value, [&](Int i, float result) { dst[place(i, dst_stride)] = result; });
}

KERNEL scale(float* dst, const float* x, Int n, float a, float b) {
  set_each(dst, n, [&](Int i) { return a * x[i] + b; });
}

KERNEL combine(float* dst, const float* x, const float* y, Int n, float a, float b) {
  set_each(dst, n, [&](Int i) { return a * x[i] + b * y[i]; });
}

// Axis and Spread are those of package device.
enum Axis { Elements, Columns, Rows };

struct Spread {
  Axis over;
  Int rows, cols;
};

// set_spread sets dst to f(x, y), for a y that is spread over x.
template <class F>
DEVICE void set_spread(float* dst, const float* x, const float* y, Int n, Spread s, F f) {
  switch (s.over) {
    case Elements: return set_each(dst, n, [&](Int i) { return f(x[i], y[i]); });
    case Columns: return set_each(dst, n, [&](Int i) { return f(x[i], y[i % s.cols]); });
    case Rows: return set_each(dst, n, [&](Int i) { return f(x[i], y[i / s.cols]); });
  }
}

KERNEL add(float* dst, const float* x, const float* y, Int n, Spread s, bool relu) {
  set_spread(dst, x, y, n, s, [&](float a, float b) { return relu ? rectified(a + b) : a + b; });
}

KERNEL mul(float* dst, const float* x, const float* y, Int n, Spread s) {
  set_spread(dst, x, y, n, s, [](float a, float b) { return a * b; });
}

// A value is dropped by a hash of the key and its place, the finaliser of SplitMix64.
KERNEL dropout(float* dst, const float* x, Int n, float p, unsigned long key) {
  set_each(dst, n, [&](Int i) {
    unsigned long z = key + 0x9e3779b97f4a7c15ul * (i + 1);
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9ul;
    z = (z ^ (z >> 27)) * 0x94d049bb133111ebul;
    const float uniform = static_cast<unsigned>(z >> 40) * (1.0f / (1 << 24));
    const float kept = x[i] * (1 / (1 - p));
    return uniform < p ? 0 : kept;
  });
}

KERNEL transpose_each(float* dst, const float* x, Int n, int rows, int cols) {
  const Int size = static_cast<Int>(rows) * cols;
  for (const Int i : elements(n)) {
    const Int place = i % size;
    dst[i] = x[i - place + place % rows * cols + place / rows];
  }
}

// to_bf16 rounds to the nearest, and a tie to the even one.
KERNEL to_bf16(unsigned short* dst, const float* x, Int n) {
  constexpr unsigned short not_a_number = 0x7fc0;
  const auto store = [&](Int i, float value) {
    const unsigned bits = bits_of(value);
    const unsigned odd = (bits >> 16) & 1;
    dst[i] = value != value ? not_a_number : (bits + 0x7fff + odd) >> 16;
  };
  each_value(n, [&](Int i) { return x[i]; }, store);
}

} // namespace own
