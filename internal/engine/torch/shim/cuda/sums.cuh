// Sums over the columns or the rows of a matrix, in an order that depends on its shape alone.
//
// A Sum is any type whose {} is zero and that has a +.

namespace own {

constexpr int sum_threads = 512;
constexpr int strip_columns = 32;
constexpr int terms_at_once = 8; // that a thread reads before it adds any

// Strips gives a block to each part of the rows in each strip of the columns.
struct Strips {
  Int rows;
  int cols, parts;
  Workspace work;
};

// sum_every adds term(row, col) for the rows first, first + step, … that are below end.
template <class Sum, class Term>
DEVICE Sum sum_every(Int first, Int end, int step, int col, Term term) {
  Sum sum = {};
  for (Int row = first; row < end; row += terms_at_once * step) {
    Sum terms[terms_at_once];
    UNROLL for (int k = 0; k < terms_at_once; k++) {
      terms[k] = term(least(row + k * step, end - 1), col);
    }
    UNROLL for (int k = 0; k < terms_at_once; k++) {
      if (row + k * step < end) sum = sum + terms[k];
    }
  }
  return sum;
}

// sum_strip calls use(col, sum) for width columns from left on, with the rows first to end − 1.
template <class Sum, class Term, class Use>
DEVICE void sum_strip(int left, int width, Int first, Int end, Term term, Use use) {
  SHARED Sum sums[sum_threads];
  const int lanes = least<Int>(sum_threads / width, end - first);
  for (const int t : each_thread(lanes * width)) {
    sums[t] = sum_every<Sum>(first + t / width, end, lanes, left + t % width, term);
  }
  meet();
  for (const int j : each_thread(width)) {
    Sum total = sums[j];
    for (int lane = 1; lane < lanes; lane++) total = total + sums[lane * width + j];
    use(left + j, total);
  }
}

// sum_columns calls use(col, Σ term(row, col)) once for each column.
template <class Sum, class Term, class Use>
DEVICE void sum_columns(const Strips& s, Term term, Use use) {
  const int strip = block() / s.parts;
  const int part = block() % s.parts;
  const int left = strip * strip_columns;
  const int width = least(strip_columns, s.cols - left);
  if (s.parts == 1) return sum_strip<Sum>(left, width, 0, s.rows, term, use);

  Sum* parts = reinterpret_cast<Sum*>(s.work.parts);
  const auto leave = [&](int col, Sum sum) { parts[part * s.cols + col] = sum; };
  const auto collect = [&](Int row, int col) { return parts[row * s.cols + col]; };
  sum_strip<Sum>(left, width, s.rows * part / s.parts, s.rows * (part + 1) / s.parts, term, leave);
  if (arrives_last(s.work.arrived + strip, s.parts)) {
    sum_strip<Sum>(left, width, 0, s.parts, collect, use);
  }
}

// column_sums and row_sums add up x·y, or x where y is null.
KERNEL_OF(sum_threads) column_sums(float* dst, const float* x, const float* y, Strips s) {
  const auto term = [&](Int row, int col) {
    const Int i = row * s.cols + col;
    return y ? x[i] * y[i] : x[i];
  };
  sum_columns<float>(s, term, [&](int col, float sum) { dst[col] = sum; });
}

KERNEL row_sums(float* dst, const float* x, const float* y, Int rows, int cols) {
  for (const Int row : warp_tasks(rows)) {
    float sum = 0;
    for (const int j : in_warp(cols)) {
      const Int i = row * cols + j;
      sum += y ? x[i] * y[i] : x[i];
    }
    sum = warp_sum(sum);
    if (thread() % warp_lanes == 0) dst[row] = sum;
  }
}

} // namespace own
