// Dense matrix products: large ones by cuBLAS, and small ones by our own kernel.
#pragma once

#include "launch.h"

namespace kernels {

// Below so many multiplications, calling cuBLAS takes longer than the product. Lower precisions
// would gain nothing there either.
constexpr Int large_product = 1 << 27;

// Product is device.MatMul: c = a·b + bias, with c of m×n and a depth of k.
struct Product {
  Int m, n, k;
  bool trans_a = false, trans_b = false;
  Tensor bias = {};
  bool add = false, relu = false;

  own::Result result(const Tensor& c) const {
    return {data(c), static_cast<int>(n), data(bias), add, relu};
  }
};

// operand gives a contiguous input of a product the precision that the user chose.
Tensor operand(const Tensor& x) {
  if (state.precision != BF16 || !x.defined()) return x;
  const Tensor rounded = at::empty(x.sizes(), state.floats().dtype(at::kBFloat16));
  LAUNCH(to_bf16, by_value(x.numel()), data<unsigned short>(rounded), data(x), x.numel());
  return rounded;
}

// split_depth gives a product of few tiles more blocks. Adding a part costs about a sixth of
// multiplying a panel, so the two balance at √(6·panels) parts.
own::Depths split_depth(Int tiles, int depth) {
  constexpr Int most_blocks = own::Workspace::floats / (own::tile_side * own::tile_side);
  static_assert(most_blocks / 2 <= own::Workspace::counters);
  const Int panels = divide_up(depth, own::tile_side);
  const Int balanced = std::sqrt(6 * panels);
  const Int parts = std::max<Int>(std::min({balanced, panels / 2, most_blocks / tiles}), 1);
  const int each = divide_up(panels, parts) * own::tile_side;
  return {depth, each, static_cast<int>(divide_up(depth, each)), workspace()};
}

void multiply_small(const Tensor& c, const Tensor& a, const Tensor& b, const Product& p) {
  const int m = p.m;
  const int n = p.n;
  const int k = p.k;
  const own::Factor rows{data(a), m, p.trans_a ? m : k, !p.trans_a};
  const own::Factor cols{data(b), n, p.trans_b ? k : n, p.trans_b};
  const Int tiles = divide_up(m, own::tile_side) * divide_up(n, own::tile_side);
  const own::Depths depths = split_depth(tiles, k);
  const Blocks blocks{tiles * depths.parts, own::tile_threads};
  LAUNCH(small_product, blocks, p.result(c), rows, cols, depths);
}

Tensor as_matrix(const Tensor& x, Int rows, Int cols, bool transposed) {
  return x.as_strided({rows, cols}, {transposed ? 1 : cols, transposed ? rows : 1});
}

void multiply_large(Tensor c, Tensor a, Tensor b, Product p) {
  a = as_matrix(operand(a), p.m, p.k, p.trans_a);
  b = as_matrix(operand(b), p.k, p.n, p.trans_b);
  c = as_matrix(c, p.m, p.n, false);

  // What cuBLAS does itself is taken out of p.
  Tensor product = c;
  if (state.precision == BF16) {
    if (p.add) product = scratch({p.m, p.n});
    if (state.device.is_cuda()) {
      at::mm_out(product, a, b, at::kFloat);
    } else { // PyTorch's CPU has no product with a wider result
      at::mm_out(product, a.to(at::kFloat), b.to(at::kFloat));
    }
  } else if (p.add) {
    c.addmm_(a, b);
    p.add = false;
  } else if (p.bias.defined()) {
    at::addmm_out(c, p.bias, a, b);
    p.bias.reset();
  } else {
    at::mm_out(c, a, b);
  }
  if (p.add || p.relu || p.bias.defined()) {
    LAUNCH(finish_product, by_value(c.numel()), p.result(c), data(product), c.numel());
  }
}

void multiply(const Tensor& c, const Tensor& a, const Tensor& b, const Product& p) {
  if (p.m * p.n * p.k < large_product) return multiply_small(c, a, b, p);
  multiply_large(c, a, b, p);
}

void matmul(Tensor c, Tensor a, Tensor b, Int m, Int n, Int k, bool trans_a, bool trans_b,
            Tensor bias, bool add, bool relu) {
  multiply(c, a, b, {m, n, k, trans_a, trans_b, bias, add, relu});
}

} // namespace kernels
