// Attention on sequences that are packed without padding.
//
// The weights are [sequences, heads, most_queries, most_keys]. What lies beyond a sequence's own
// queries and keys is undefined there, and no result depends on it.

namespace own {

struct Heads {
  const int* queries; // where each sequence starts
  const int* keys;
  int sequences, heads, size, most_queries, most_keys;

  DEVICE int queries_of(int sequence) const { return queries[sequence + 1] - queries[sequence]; }
  DEVICE int keys_of(int sequence) const { return keys[sequence + 1] - keys[sequence]; }
  DEVICE Int rows() const { return static_cast<Int>(sequences) * heads * most_queries; }
};

// The products of one head, for weights s and rows by query q or by key k.
enum Product {
  Compare, // s = q·kᵀ
  Mix,     // q = s·k
  Spread,  // k = sᵀ·q
};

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

struct Sums {
  float at[4][4];
};

// multiply_tile sets the tile of c = a·b whose corner is at (top, left), or adds to it.
DEVICE void multiply_tile(float* c, int stride, Factor a, Factor b, int depth, int top, int left,
                          bool add) {
  if (top >= a.lines || left >= b.lines) return;
  SHARED Panel rows, cols;
  Private<Sums, tile_threads> sums = {};
  for (int first = 0; first < depth; first += tile_side) {
    a.stage(rows, top, first, depth);
    b.stage(cols, left, first, depth);
    meet();
    const int steps = least(tile_side, depth - first);
    for (const int t : each_thread(tile_threads)) {
      const int i = t / (tile_side / 4) * 4;
      const int j = t % (tile_side / 4) * 4;
      if (top + i >= a.lines) continue;
      for (int k = 0; k < steps; k++) {
        UNROLL for (int e = 0; e < 16; e++) {
          sums[t].at[e / 4][e % 4] += rows.at[k][i + e / 4] * cols.at[k][j + e % 4];
        }
      }
    }
    meet();
  }
  for (const int t : each_thread(tile_threads)) {
    UNROLL for (int e = 0; e < 16; e++) {
      const int i = top + t / (tile_side / 4) * 4 + e / 4;
      const int j = left + t % (tile_side / 4) * 4 + e % 4;
      if (i >= a.lines || j >= b.lines) continue;
      c[i * stride + j] = sums[t].at[e / 4][e % 4] + (add ? c[i * stride + j] : 0);
    }
  }
}

// attention_product has down × across blocks for each head of each sequence.
KERNEL_OF(tile_threads)
attention_product(float* c, const float* a, const float* b, Heads h, Product product, int down,
                  int across, bool add) {
  const int task = block() / (down * across);
  const int tile = block() % (down * across);
  const int top = tile / across * tile_side;
  const int left = tile % across * tile_side;

  const int sequence = task / h.heads;
  const int queries = h.queries_of(sequence);
  const int keys = h.keys_of(sequence);
  const int width = h.heads * h.size;
  const Int q = static_cast<Int>(h.queries[sequence]) * width + task % h.heads * h.size;
  const Int k = static_cast<Int>(h.keys[sequence]) * width + task % h.heads * h.size;
  const Int s = static_cast<Int>(task) * h.most_queries * h.most_keys;

  if (product == Compare) {
    multiply_tile(c + s, h.most_keys, {a + q, queries, width, true}, {b + k, keys, width, true},
                  h.size, top, left, add);
  } else if (product == Mix) {
    multiply_tile(c + q, width, {a + s, queries, h.most_keys, true}, {b + k, h.size, width, false},
                  keys, top, left, add);
  } else {
    multiply_tile(c + k, width, {a + s, keys, h.most_keys, false}, {b + q, h.size, width, false},
                  queries, top, left, add);
  }
}

// attention_softmax turns the scores q·kᵀ into weights.
KERNEL attention_softmax(float* scores, Heads h, float scale, bool causal) {
  for (const Int row : warp_tasks(h.rows())) {
    const int sequence = row / h.most_queries / h.heads;
    const int later = h.queries_of(sequence) - 1 - row % h.most_queries;
    if (later < 0) continue;
    const int keys = h.keys_of(sequence);
    const int visible = causal ? keys - later : keys;
    float* s = scores + row * h.most_keys;

    float top = lowest;
    for (const int j : in_warp(visible)) top = fmaxf(top, s[j]);
    top = warp_max(top);
    float sum = 0;
    for (const int j : in_warp(visible)) {
      s[j] = expf(scale * (s[j] - top));
      sum += s[j];
    }
    sum = warp_sum(sum);
    for (const int j : in_warp(keys)) s[j] = j < visible ? s[j] / sum : 0;
  }
}

// attention_slope multiplies flow by the Jacobian of the weights by the scores, which is symmetric.
KERNEL attention_slope(float* flow, const float* weights, Heads h, float scale) {
  for (const Int row : warp_tasks(h.rows())) {
    const int sequence = row / h.most_queries / h.heads;
    if (row % h.most_queries >= h.queries_of(sequence)) continue;
    const int keys = h.keys_of(sequence);
    const float* p = weights + row * h.most_keys;
    float* d = flow + row * h.most_keys;

    float sum = 0;
    for (const int j : in_warp(keys)) sum += d[j] * p[j];
    sum = warp_sum(sum);
    for (const int j : in_warp(keys)) d[j] = scale * p[j] * (d[j] - sum);
  }
}

} // namespace own
