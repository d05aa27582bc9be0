// The kernels that move values. Package device says what each kernel of the shim computes.
#pragma once

#include "launch.h"

namespace kernels {

void release(Out buffer) { buffer.slot->reset(); }
void upload(Out dst, Host values) { values.upload_to(dst.get()); }

void upload_part(Out dst, Int offset, Host values) {
  values.upload_to(dst.get().narrow(0, offset, values.floats()));
}

// The copy to pageable memory waits for the stream.
void download(void* address, Int size, Tensor src) {
  at::from_blob(address, {size}, at::kFloat).copy_(src.narrow(0, 0, size));
}

void fill(Out dst, double value) { LAUNCH(fill, by_value(dst.size), data(dst), dst.size, value); }

// Block is device.Block.
struct Block {
  Out buffer;
  Int offset, stride;

  explicit Block(Reader& r) : buffer(r.get<Out>()), offset(r.get<Int>()), stride(r.get<Int>()) {}

  float* corner(Int rows, Int cols) const {
    const Int end = offset + (rows - 1) * stride + cols;
    TORCH_CHECK(offset >= 0 && end <= buffer.size, "a block lies outside its buffer");
    return data(buffer) + offset;
  }
};

void copy(Block dst, Block src, Int rows, Int cols, bool add) {
  const Int n = rows * cols;
  LAUNCH(copy, by_value(n), dst.corner(rows, cols), dst.stride, src.corner(rows, cols), src.stride,
         n, cols, add);
}

} // namespace kernels
