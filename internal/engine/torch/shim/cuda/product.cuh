// Matrix products that are too small for cuBLAS to pay for its call.

namespace own {

// A block makes a square tile of a product, and each of its threads 4×4 values of that.
constexpr int tile_side = 32;
constexpr int tile_threads = tile_side * tile_side / 16;

// Panel is a part of a factor, by depth. The padding spreads its rows over the memory's banks.
struct alignas(16) Panel {
  float at[tile_side][tile_side + 4];
};

// Factor has a value for each line (a row or column of the result) and depth.
struct Factor {
  const float* values;
  int lines, stride;
  bool along_depth; // are its values contiguous

  DEVICE void stage(Panel& panel, int first_line, int first_depth, int depth) const {
    for (const int t : each_thread(tile_threads)) {
      UNROLL for (int turn = 0; turn < 16; turn++) {
        const int near = t % tile_side;
        const int far = t / tile_side + turn * (tile_threads / tile_side);
        const int line = first_line + (along_depth ? far : near);
        const int k = first_depth + (along_depth ? near : far);
        const int place = along_depth ? line * stride + k : k * stride + line;
        panel.at[k - first_depth][line - first_line] = line < lines && k < depth ? values[place] : 0;
      }
    }
  }
};

struct alignas(16) Sums {
  float at[4][4];
};

// Result is a matrix that a product sets or is added to, with a bias that may be null.
struct Result {
  float* values;
  int stride;
  const float* bias;
  bool add, relu;

  DEVICE float finished(float product, Int place, int col) const {
    const float value = product + (add ? values[place] : 0) + (bias ? bias[col] : 0);
    return relu ? rectified(value) : value;
  }
};

// Tile is the part of a·b whose corner is at (top, left).
struct Tile {
  Factor a, b;
  int top, left;
  Private<Sums, tile_threads> sums = {};

  // Thread t has the 4×4 values that start so far down and across in the tile.
  DEVICE static int down(int t) { return t / (tile_side / 4) * 4; }
  DEVICE static int across(int t) { return t % (tile_side / 4) * 4; }

  // accumulate adds the products at the depths from begin to end − 1.
  DEVICE void accumulate(int begin, int end) {
    SHARED Panel rows, cols;
    for (int first = begin; first < end; first += tile_side) {
      a.stage(rows, top, first, end);
      b.stage(cols, left, first, end);
      meet();
      const int steps = least(tile_side, end - first);
      for (const int t : each_thread(tile_threads)) {
        if (top + down(t) >= a.lines || left + across(t) >= b.lines) continue;
        for (int k = 0; k < steps; k++) {
          UNROLL for (int e = 0; e < 16; e++) {
            sums[t].at[e / 4][e % 4] += rows.at[k][down(t) + e / 4] * cols.at[k][across(t) + e % 4];
          }
        }
      }
      meet();
    }
  }

  // leave writes the sums as one of several parts, and collect sets them to the total of all.
  DEVICE void leave(Sums* parts, int part) {
    for (const int t : each_thread(tile_threads)) parts[part * tile_threads + t] = sums[t];
  }

  DEVICE void collect(const Sums* parts, int count) {
    for (const int t : each_thread(tile_threads)) {
      sums[t] = {};
      for (int part = 0; part < count; part++) {
        const Sums more = parts[part * tile_threads + t];
        UNROLL for (int e = 0; e < 16; e++) sums[t].at[e / 4][e % 4] += more.at[e / 4][e % 4];
      }
    }
  }

  // store reads all that it needs before it writes, and so waits for memory only once.
  DEVICE void store(Result c) {
    each_sum([&](int i, int j, float& sum) { sum = c.finished(sum, i * c.stride + j, j); });
    each_sum([&](int i, int j, float& sum) { c.values[i * c.stride + j] = sum; });
  }

  template <class Visit>
  DEVICE void each_sum(Visit visit) {
    for (const int t : each_thread(tile_threads)) {
      UNROLL for (int e = 0; e < 16; e++) {
        const int i = top + down(t) + e / 4;
        const int j = left + across(t) + e % 4;
        if (i < a.lines && j < b.lines) visit(i, j, sums[t].at[e / 4][e % 4]);
      }
    }
  }
};

// Depths cuts a product's depth into parts, each of which has a block for every tile.
struct Depths {
  int all, each, parts;
  Workspace work;
};

KERNEL_OF(tile_threads) small_product(Result c, Factor a, Factor b, Depths d) {
  const int number = block() / d.parts;
  const int part = block() % d.parts;
  const int across = (b.lines + tile_side - 1) / tile_side;
  Tile tile = {a, b, number / across * tile_side, number % across * tile_side};
  tile.accumulate(part * d.each, least(d.all, (part + 1) * d.each));
  if (d.parts > 1) {
    Sums* parts = reinterpret_cast<Sums*>(d.work.parts) + number * d.parts * tile_threads;
    tile.leave(parts, part);
    if (!arrives_last(d.work.arrived + number, d.parts)) return;
    tile.collect(parts, d.parts);
  }
  tile.store(c);
}

// finish_product takes a product of n values that another kernel made, and that may lie in c.
KERNEL finish_product(Result c, const float* product, Int n) {
  set_each(c.values, n, [&](Int i) { return c.finished(product[i], i, i % c.stride); });
}

} // namespace own
