// One direction of an LSTM layer: c = f·c′ + i·g, and h = o·tanh c. A block takes one sequence
// through all its steps, so a layer is one launch.

namespace own {

constexpr int lstm_threads = 512;

// Each thread keeps so many of its weights in registers. At a size of 128 the rest fit in the cache.
constexpr int held_weights = 64;

// A block works in so many floats for each hidden unit.
constexpr int lstm_memory = 9;

struct Layer {
  const int* start;
  int n; // hidden units
  bool reverse;
  // weights is [n, 4n]: what each of a step's 4n products multiplies its n inputs by.
  const float* weights;
  float* gates;
  float* cells;
  float* spill; // the blocks' memory, if it is too much to be shared memory
};

struct Gates {
  float i, f, g, o;

  DEVICE static Gates read(const float* x, int n) { return {x[0], x[n], x[2 * n], x[3 * n]}; }

  DEVICE void write(float* x, int n) const {
    x[0] = i;
    x[n] = f;
    x[2 * n] = g;
    x[3 * n] = o;
  }

  DEVICE Gates operator+(Gates d) const { return {i + d.i, f + d.f, g + d.g, o + d.o}; }

  // slope multiplies d by the derivatives of the activations that gave these gates.
  DEVICE Gates slope(Gates d) const {
    return {d.i * i * (1 - i), d.f * f * (1 - f), d.g * (1 - g * g), d.o * o * (1 - o)};
  }
};

DEVICE float logistic(float x) { return 1 / (1 + expf(-x)); }

// Unit is one hidden unit at one position. Its gates lie n apart.
struct Unit {
  Int state, gate; // its places in arrays of [rows, n] and [rows, 4n]
  Int before;      // its state's at the position that was read before, or −1
  Gates products;  // of the weights with what the previous step passed
  float* passed;
  float& carried; // from the previous step
};

struct Held {
  float at[held_weights];
};

// scan visits the block's sequence in the order in which the layer reads it or, if backward, in the
// reverse. Forward, a step passes n values to all gates. Backward, it passes n to each.
template <bool backward, class Visit>
DEVICE void scan(const Layer& p, float* memory, Visit visit) {
  const int n = p.n;
  float* passed = memory;
  float* products = memory + 4 * n;
  float* carried = memory + 8 * n;
  for (const int j : in_block(lstm_memory * n)) memory[j] = 0;

  const bool holding = n >= held_weights && 4 * n <= lstm_threads;
  Private<Held, lstm_threads> held;
  for (const int t : each_thread(holding ? 4 * n : 0)) {
    UNROLL for (int k = 0; k < held_weights; k++) held[t].at[k] = p.weights[k * 4 * n + t];
  }
  meet();

  const int first = p.start[block()];
  const int last = p.start[block() + 1] - 1;
  for (int step = 0; step <= last - first; step++) {
    const Int row = p.reverse != backward ? last - step : first + step;
    const Int earlier = p.reverse ? row + 1 : row - 1;
    for (const int j : in_block(n)) {
      const Int before = first <= earlier && earlier <= last ? earlier * n + j : -1;
      const Gates sums = Gates::read(products + j, n);
      visit(Unit{row * n + j, row * 4 * n + j, before, sums, passed + j, carried[j]});
    }
    meet();
    for (const int t : in_block(4 * n)) {
      const float* inputs = backward ? passed + t / n * n : passed;
      float sum = 0;
      if (holding) {
        UNROLL for (int k = 0; k < held_weights; k++) sum += held[t].at[k] * inputs[k];
      }
      int k = holding ? held_weights : 0;
      for (; k + 16 <= n; k += 16) {
        UNROLL for (int e = 0; e < 16; e++) sum += p.weights[(k + e) * 4 * n + t] * inputs[k + e];
      }
      for (; k < n; k++) sum += p.weights[k * 4 * n + t] * inputs[k];
      products[t] = sum;
    }
    meet();
  }
}

DEVICE float* memory_of(const Layer& p) {
  return p.spill ? p.spill + block() * lstm_memory * p.n : block_memory();
}

KERNEL_OF(lstm_threads) lstm(float* h, const float* z, Layer p) {
  scan<false>(p, memory_of(p), [&](Unit u) {
    const Gates sums = u.products + Gates::read(z + u.gate, p.n);
    const Gates a = {logistic(sums.i), logistic(sums.f), tanhf(sums.g), logistic(sums.o)};
    const float c = a.f * u.carried + a.i * a.g;
    const float state = a.o * tanhf(c);
    a.write(p.gates + u.gate, p.n);
    p.cells[u.state] = c;
    h[u.state] = state;
    u.carried = c;
    *u.passed = state;
  });
}

KERNEL_OF(lstm_threads) lstm_grad(float* dz, const float* dh, Layer p) {
  scan<true>(p, memory_of(p), [&](Unit u) {
    const Gates a = Gates::read(p.gates + u.gate, p.n);
    const float before = u.before < 0 ? 0 : p.cells[u.before];
    const float squashed = tanhf(p.cells[u.state]);
    const float d = dh[u.state] + u.products.i + u.products.f + u.products.g + u.products.o;
    const float dc = u.carried + d * a.o * (1 - squashed * squashed);
    const Gates flow = a.slope({dc * a.g, dc * before, dc * a.i, d * squashed});
    flow.write(dz + u.gate, p.n);
    flow.write(u.passed, p.n);
    u.carried = dc * a.f;
  });
}

KERNEL_OF(lstm_threads) lstm_tangent(float* dh, const float* dz, Layer p) {
  scan<false>(p, memory_of(p), [&](Unit u) {
    const Gates a = Gates::read(p.gates + u.gate, p.n);
    const float before = u.before < 0 ? 0 : p.cells[u.before];
    const float squashed = tanhf(p.cells[u.state]);
    const Gates d = a.slope(u.products + Gates::read(dz + u.gate, p.n));
    const float dc = a.f * u.carried + d.f * before + d.i * a.g + a.i * d.g;
    const float flow = d.o * squashed + a.o * (1 - squashed * squashed) * dc;
    dh[u.state] = flow;
    u.carried = dc;
    *u.passed = flow;
  });
}

} // namespace own
