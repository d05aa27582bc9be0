// Convolutions, in one of three ways.
//
// cuDNN is made for the tensor cores, which fp32 does not use. So in fp32 a convolution becomes
// matrix products: by Winograd's method where that applies, and otherwise by unfolding the images.
#pragma once

#include "dense.h"
#include "image.h"
#include "streams.h"

namespace kernels {

struct Conv : own::Conv {
  explicit Conv(Reader& r)
      : own::Conv{r.get<Grid>(), r.get<Grid>(), r.get<int>(), r.get<int>(), r.get<int>()} {}

  bool wide() const { return std::min(in.channels, out.channels) >= 32; }
  bool by_cudnn() const { return wide() && state.precision != FP32; }
  bool by_winograd() const { return wide() && size == 3 && stride == 1 && pad == 1; }
};

namespace cudnn {

Tensor images(const Tensor& x, own::Grid g) { return operand(nchw(x, g)); }

Tensor filters(const Tensor& w, const Conv& p) {
  return operand(w.view({p.out.channels, p.in.channels, p.size, p.size}));
}

void forward(Out y, Tensor x, Tensor w, Tensor bias, const Conv& p, bool add, bool relu) {
  const Tensor result = at::conv2d(images(x, p.in), filters(w, p), operand(bias),
                                   {p.stride, p.stride}, {p.pad, p.pad});
  y.put(nhwc(result), add, relu);
}

void backward(Out dx, Out dw, Tensor dy, Tensor x, Tensor w, const Conv& p) {
  const auto [by_x, by_w, by_bias] = at::convolution_backward(
      images(dy, p.out), images(x, p.in), filters(w, p), std::nullopt, {p.stride, p.stride},
      {p.pad, p.pad}, /*dilation=*/{1, 1}, /*transposed=*/false, /*output_padding=*/{0, 0},
      /*groups=*/1, {bool(dx), bool(dw), false});
  if (dx) dx.set(nhwc(by_x));
  if (dw) dw.set(by_w);
}

} // namespace cudnn

namespace winograd {

constexpr Int points = 36;

Tensor for_tiles(own::Grid g) { return scratch({points, own::tiles_of(g).pixels(), g.channels}); }
Blocks by_tile(own::Grid g) { return by_element(own::tiles_of(g).size()); }

Tensor inputs(const Tensor& x, own::Grid g) {
  const Tensor result = for_tiles(g);
  LAUNCH(winograd_input, by_tile(g), data(result), data(x), g);
  return result;
}

Tensor filters(const Tensor& w, const Conv& p, bool turned) {
  const Tensor result = scratch({points, p.out.channels, p.in.channels});
  const Int n = w.numel() / 9;
  LAUNCH(winograd_weights, by_element(n), data(result), data(w), n, turned);
  return result;
}

void forward(Out y, Tensor x, Tensor w, Tensor bias, const Conv& p, bool add, bool relu) {
  const Tensor products = at::bmm(inputs(x, p.in), filters(w, p, false).mT());
  LAUNCH(winograd_output, by_tile(p.out), data(y), data(products), data(bias), p.out, add, relu);
}

// The gradient by the images is a convolution too, with the filters turned around.
void by_images(Out dx, Tensor dy, Tensor w, const Conv& p) {
  const Tensor products = at::bmm(inputs(dy, p.out), filters(w, p, true));
  LAUNCH(winograd_output, by_tile(p.in), data(dx), data(products), nullptr, p.in, false, false);
}

void by_filters(Out dw, Tensor dy, Tensor x, const Conv& p) {
  const Tensor flow = for_tiles(p.out);
  LAUNCH(winograd_output_grad, by_tile(p.out), data(flow), data(dy), p.out);

  // Few filters would leave most of the GPU idle, so their sums over the tiles are cut into parts.
  constexpr Int enough_filters = 1 << 16;
  const Int n = dw.size / 9;
  Int parts = std::max<Int>(enough_filters / n, 1);
  while (flow.size(1) % parts != 0) parts--;
  Tensor sums = at::bmm(flow.view({points * parts, -1, p.out.channels}).mT(),
                        inputs(x, p.in).view({points * parts, -1, p.in.channels}));
  if (parts > 1) sums = sums.view({points, parts, n}).sum(1);
  LAUNCH(winograd_weights_grad, by_element(n), data(dw), data(sums), n);
}

} // namespace winograd

namespace unfolded {

Int depth(const Conv& p) { return static_cast<Int>(p.size) * p.size * p.in.channels; }

Tensor rows(const Tensor& x, const Conv& p) {
  const Tensor result = scratch({p.out.pixels(), depth(p)});
  LAUNCH(unfold, by_warp(p.out.pixels()), data(result), data(x), p);
  return result;
}

// filters has a row for each output channel, with the input channels last as in rows.
Tensor filters(const Tensor& w, const Conv& p) {
  const Tensor result = scratch({p.out.channels, depth(p)});
  const Int n = w.numel();
  LAUNCH(transpose_each, by_element(n), data(result), data(w), n, p.in.channels, p.size * p.size);
  return result;
}

void forward(Out y, Tensor x, Tensor w, Tensor bias, const Conv& p, bool add, bool relu) {
  multiply(y, rows(x, p), filters(w, p).t(), bias, add, relu);
}

void by_images(Out dx, Tensor dy, Tensor w, const Conv& p) {
  const Tensor flow = at::mm(dy.view({-1, p.out.channels}), filters(w, p));
  LAUNCH(fold, by_element(dx.size), data(dx), data(flow), p);
}

void by_filters(Out dw, Tensor dy, Tensor x, const Conv& p) {
  const Tensor sums = at::mm(dy.view({-1, p.out.channels}).t(), rows(x, p));
  transpose_each(dw, sums, p.size * p.size, p.in.channels);
}

} // namespace unfolded

void conv(Out y, Tensor x, Tensor w, Tensor bias, Conv p, bool add, bool relu) {
  if (p.by_cudnn()) return cudnn::forward(y, x, w, bias, p, add, relu);
  if (p.by_winograd()) return winograd::forward(y, x, w, bias, p, add, relu);
  unfolded::forward(y, x, w, bias, p, add, relu);
}

void conv_grad(Out dx, Out dw, Tensor dy, Tensor x, Tensor w, Conv p) {
  if (p.by_cudnn()) return cudnn::backward(dx, dw, dy, x, w, p);
  const auto by_images = p.by_winograd() ? winograd::by_images : unfolded::by_images;
  const auto by_filters = p.by_winograd() ? winograd::by_filters : unfolded::by_filters;
  if (!dw) return by_images(dx, dy, w, p);
  if (!dx) return by_filters(dw, dy, x, p);
  streams::side_by_side([&] { by_images(dx, dy, w, p); }, [&] { by_filters(dw, dy, x, p); });
}

} // namespace kernels
