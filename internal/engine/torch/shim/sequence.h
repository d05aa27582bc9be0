// The kernels on sequences. They are in fp32 at every precision.
#pragma once

#include "launch.h"

namespace kernels {

// PyTorch's fused attention wants padded sequences, does not give out its dropout mask, and has no
// tangent. So attention is written out, and each rule works out the weights again.
class Attention {
 public:
  Tensor q, k, v;

  explicit Attention(Reader& r) : q(r.get<Tensor>()), k(r.get<Tensor>()), v(r.get<Tensor>()) {
    starts = r.get<Host>().upload();
    heads.sequences = starts.numel() / 2 - 1;
    heads.queries = data<int>(starts);
    heads.keys = heads.queries + heads.sequences + 1;
    heads.heads = r.get<int>();
    heads.size = r.get<int>();
    heads.most_queries = r.get<int>();
    heads.most_keys = r.get<int>();
    causal = r.get<bool>();
    dropout = r.get<double>();
    key = r.get<Int>();
    scale = 1 / std::sqrt(static_cast<double>(heads.size));
  }

  void multiply(own::Product product, const Tensor& c, const Tensor& a, const Tensor& b,
                bool add = false) const {
    const Int rows = product == own::Spread ? heads.most_keys : heads.most_queries;
    const Int cols = product == own::Compare ? heads.most_keys : heads.size;
    const Int down = divide_up(rows, own::tile_side);
    const Int across = divide_up(cols, own::tile_side);
    const Blocks blocks{down * across * heads.sequences * heads.heads, own::tile_threads};
    LAUNCH(attention_product, blocks, data(c), data(a), data(b), heads, product, down, across, add);
  }

  Tensor compare(const Tensor& by_query, const Tensor& by_key) const {
    const Tensor scores = scratch({heads.rows(), heads.most_keys});
    multiply(own::Compare, scores, by_query, by_key);
    return scores;
  }

  // weights returns softmax(q·kᵀ/√size), before dropout.
  Tensor weights() const {
    const Tensor scores = compare(q, k);
    LAUNCH(attention_softmax, by_warp(heads.rows()), data(scores), heads, scale, causal);
    return scores;
  }

  // drop and slope work in place.
  Tensor drop(const Tensor& x) const {
    if (dropout == 0) return x;
    LAUNCH(dropout, by_element(x.numel()), data(x), data(x), x.numel(), dropout, key);
    return x;
  }

  Tensor slope(const Tensor& flow, const Tensor& weights) const {
    LAUNCH(attention_slope, by_warp(heads.rows()), data(flow), data(weights), heads, scale);
    return flow;
  }

 private:
  Tensor starts; // of the queries, and then of the keys
  own::Heads heads;
  bool causal;
  double dropout, scale;
  Int key;
};

void attention(Tensor y, Attention a) { a.multiply(own::Mix, y, a.drop(a.weights()), a.v); }

void attention_grad(Tensor dq, Tensor dk, Tensor dv, Tensor dy, Attention a) {
  const Tensor weights = a.weights();
  const Tensor flow = a.slope(a.drop(a.compare(dy, a.v)), weights);
  a.multiply(own::Mix, dq, flow, a.k);
  a.multiply(own::Spread, dk, flow, a.q);
  a.multiply(own::Spread, dv, a.drop(weights), dy);
}

void attention_tangent(Tensor dy, Tensor dq, Tensor dk, Tensor dv, Attention a) {
  const Tensor weights = a.weights();
  const Tensor flow = a.compare(dq, a.k);
  a.multiply(own::Compare, flow, a.q, dk, /*add=*/true);
  a.multiply(own::Mix, dy, a.drop(a.slope(flow, weights)), a.v);
  a.multiply(own::Mix, dy, a.drop(weights), dv, /*add=*/true);
}

class Layer {
 public:
  Blocks blocks;

  explicit Layer(Reader& r) : starts(r.get<Host>().upload()) {
    layer.start = data<int>(starts);
    layer.n = r.get<int>();
    layer.reverse = r.get<bool>();
    weights = r.get<Tensor>().view({4, layer.n, layer.n});
    layer.gates = data(r.get<Tensor>());
    layer.cells = data(r.get<Tensor>());

    constexpr Int most_shared = (48 << 10) / sizeof(float);
    blocks = {starts.numel() - 1, own::lstm_threads, own::lstm_memory * layer.n};
    if (blocks.floats > most_shared) {
      spill = scratch({blocks.count, blocks.floats});
      blocks.floats = 0;
    }
    layer.spill = data(spill);
  }

  // The weights are [gate, to, from]. A scan wants first the dimension that it sums over.
  own::Layer forward() { return arranged(weights.permute({2, 0, 1})); }
  own::Layer backward() { return arranged(weights.permute({1, 0, 2})); }

 private:
  own::Layer arranged(const Tensor& permuted) {
    weights = permuted.contiguous();
    layer.weights = data(weights);
    return layer;
  }

  Tensor starts, weights, spill;
  own::Layer layer;
};

void lstm(Out h, Tensor z, Layer p) { LAUNCH(lstm, p.blocks, data(h), data(z), p.forward()); }

void lstm_grad(Out dz, Tensor dh, Layer p) {
  LAUNCH(lstm_grad, p.blocks, data(dz), data(dh), p.backward());
}

void lstm_tangent(Out dh, Tensor dz, Layer p) {
  LAUNCH(lstm_tangent, p.blocks, data(dh), data(dz), p.forward());
}

} // namespace kernels
