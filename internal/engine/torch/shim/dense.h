// The kernels on plain arrays and matrices. Package device says what each computes.
#pragma once

#include "launch.h"

namespace kernels {

void upload(Out dst, Host values) { dst.set(values.upload()); }
void release(Out buffer) { buffer.slot->reset(); }
void fill(Out dst, double value) { dst.get().fill_(value); }

void upload_part(Out dst, Int offset, Host values) {
  const Tensor part = values.upload();
  dst.get().narrow(0, offset, part.numel()).copy_(part);
}

// The copy to pageable memory waits for the stream.
void download(void* address, Int size, Tensor src) {
  at::from_blob(address, {size}, at::kFloat).copy_(src.narrow(0, 0, size));
}

void copy(Out dst, Int dst_offset, Int dst_stride, Tensor src, Int src_offset, Int src_stride,
          Int rows, Int cols, bool add) {
  const auto block = [&](const Tensor& x, Int offset, Int stride) {
    return x.as_strided({rows, cols}, {std::max(stride, cols), 1}, x.storage_offset() + offset);
  };
  const Tensor to = block(dst.get(), dst_offset, dst_stride);
  const Tensor from = block(src, src_offset, src_stride);
  add ? to.add_(from) : to.copy_(from);
}

// copy_at has its offset in an array, since that moves from step to step.
void copy_at(Out dst, Host place, Tensor src, Int n) {
  const Tensor offset = place.upload();
  LAUNCH(copy_at, by_element(n), data(dst), data<Int>(offset), data(src), n);
}

void scale(Out dst, Tensor x, double a, double b) { dst.set(b == 0 ? x * a : (x * a).add_(b)); }

void combine(Out dst, Tensor x, Tensor y, double a, double b) {
  dst.set(b == 1 ? at::add(y, x, a) : at::add(a == 1 ? x : x * a, y, b));
}

enum Axis { Elements, Columns, Rows };

struct Spread {
  Int over, rows, cols;
  explicit Spread(Reader& r) : over(r.get<Int>()), rows(r.get<Int>()), cols(r.get<Int>()) {}

  Tensor whole(const Tensor& x) const { return over == Elements ? x : x.view({rows, cols}); }
  Tensor part(const Tensor& y) const { return over == Rows ? y.view({rows, 1}) : y; }
};

void add(Out dst, Tensor x, Tensor y, Spread s, bool relu) {
  dst.put(s.whole(x) + s.part(y), false, relu);
}

void mul(Out dst, Tensor x, Tensor y, Spread s) { dst.set(s.whole(x) * s.part(y)); }

void reduce(Out dst, Tensor x, Tensor y, Spread s) {
  if (s.over == Elements) return dst.set(y.defined() ? x * y : x.clone());
  dst.set(s.whole(y.defined() ? x * y : x).sum(s.over == Columns ? 0 : 1));
}

void power(Out dst, Tensor x, double p) { dst.set(x.pow(p)); }

enum Activation { ReLU, LeakyReLU, ELU, Tanh, Sigmoid, Exp, GELU, GELUTanh, LogSigmoid, Log };

void activate(Out dst, Tensor x, Int f) {
  switch (f) {
    case ReLU: return dst.set(at::relu(x));
    case LeakyReLU: return dst.set(at::leaky_relu(x, 0.2));
    case ELU: return dst.set(at::elu(x));
    case Tanh: return dst.set(at::tanh(x));
    case Sigmoid: return dst.set(at::sigmoid(x));
    case Exp: return dst.set(x.exp());
    case Log: return dst.set(x.log());
    case GELU: return dst.set(at::gelu(x));
    case GELUTanh: return dst.set(at::gelu(x, "tanh"));
    default: return dst.set(at::log_sigmoid(x));
  }
}

void activate_grad(Out dst, Tensor d, Tensor x, Int f) {
  switch (f) {
    case ReLU: return dst.set(at::threshold_backward(d, x, 0));
    case LeakyReLU: return dst.set(at::leaky_relu_backward(d, x, 0.2, /*self_is_result=*/true));
    case ELU: return dst.set(at::elu_backward(d, 1, 1, 1, /*is_result=*/true, x));
    case Tanh: return dst.set(at::tanh_backward(d, x));
    case Sigmoid: return dst.set(at::sigmoid_backward(d, x));
    case Exp: return dst.set(d * x);
    case Log: return dst.set(d / x);
    case GELU: return dst.set(at::gelu_backward(d, x));
    case GELUTanh: return dst.set(at::gelu_backward(d, x, "tanh"));
    default: return dst.set(d * at::sigmoid(-x));
  }
}

void dropout(Out dst, Tensor x, double p, Int key) {
  LAUNCH(dropout, by_element(dst.size), data(dst), data(x), dst.size, p, key);
}

// multiply sets c to a·b + bias, or adds that, and applies the ReLU last.
void multiply(Out c, Tensor a, Tensor b, Tensor bias, bool add, bool relu) {
  if (add && !bias.defined() && !relu && state.precision != BF16) {
    c.get().view({a.size(0), b.size(1)}).addmm_(a, b);
    return;
  }
  a = operand(a);
  b = operand(b);
  if (bias.defined() && relu && !add) return c.set(at::_addmm_activation(operand(bias), a, b));
  c.put(bias.defined() ? at::addmm(operand(bias), a, b) : at::mm(a, b), add, relu);
}

void matmul(Out c, Tensor a, Tensor b, Int m, Int n, Int k, bool trans_a, bool trans_b, Tensor bias,
            bool add, bool relu) {
  a = trans_a ? a.view({k, m}).t() : a.view({m, k});
  b = trans_b ? b.view({n, k}).t() : b.view({k, n});
  multiply(c, a, b, bias, add, relu);
}

struct Norm {
  Int over, cols;
  double eps;
  Out mean, inv_std;
  bool fixed;

  explicit Norm(Reader& r)
      : over(r.get<Int>()), cols(r.get<Int>()), eps(r.get<double>()), mean(r.get<Out>()),
        inv_std(r.get<Out>()), fixed(r.get<bool>()) {}
};

void normalize(Out y, Tensor x, Tensor gamma, Tensor beta, Norm n, Tensor mean, Tensor variance,
               double momentum, bool relu) {
  if (n.fixed) {
    LAUNCH(normalize_columns, by_element(y.size), data(y), data(x), data(gamma), data(beta),
           data(n.mean), data(n.inv_std), y.size, n.cols, relu);
    return;
  }
  x = x.view({-1, n.cols});
  const auto [result, new_mean, inv_std] =
      n.over == Rows ? at::native_layer_norm(x, {n.cols}, gamma, beta, n.eps)
                     : at::native_batch_norm(x, gamma, beta, mean, variance, true, momentum, n.eps);
  n.mean.set(new_mean);
  n.inv_std.set(inv_std);
  y.put(result, false, relu);
}

// norm_gradients returns those by x, gamma and beta.
std::tuple<Tensor, Tensor, Tensor> norm_gradients(Tensor dy, Tensor x, Tensor gamma, Norm n) {
  const Tensor mean = n.mean.get();
  const Tensor inv_std = n.inv_std.get();
  const std::array all{true, true, true};
  if (n.fixed) return {dy * (gamma * inv_std), (dy * (x - mean)).sum(0) * inv_std, dy.sum(0)};
  if (n.over == Columns) {
    return at::native_batch_norm_backward(dy, x, gamma, {}, {}, mean, inv_std, true, n.eps, all);
  }
  // gamma stands in for beta, of which only the shape is read.
  return at::native_layer_norm_backward(dy, x, {n.cols}, mean.view({-1, 1}), inv_std.view({-1, 1}),
                                        gamma, gamma, all);
}

void normalize_grad(Out dx, Out d_gamma, Out d_beta, Tensor dy, Tensor x, Tensor gamma, Norm n) {
  const auto [by_x, by_gamma, by_beta] =
      norm_gradients(dy.view({-1, n.cols}), x.view({-1, n.cols}), gamma, n);
  dx.set(by_x);
  d_gamma.set(by_gamma);
  d_beta.set(by_beta);
}

void inv_std(Out dst, Tensor variance, double eps) { dst.set((variance + eps).rsqrt_()); }

void log_softmax(Out dst, Tensor x, Int cols) { dst.set(x.view({-1, cols}).log_softmax(1)); }

void cross_entropy(Out losses, Out slope, Tensor logits, Tensor targets) {
  const Int rows = losses.size;
  LAUNCH(cross_entropy, by_warp(rows), data(losses), data(slope), data(logits), data(targets), rows,
         slope.size / rows);
}

void one_hot(Out dst, Host listed) {
  const Tensor labels = listed.upload();
  const Int rows = labels.numel();
  LAUNCH(one_hot, by_element(dst.size), data(dst), data<int>(labels), rows, dst.size / rows);
}

void clip(std::vector<Tensor> gradients, double limit) {
  const Tensor norm = at::stack(at::_foreach_norm(gradients)).norm();
  at::_foreach_mul_(gradients, (limit / (norm + 1e-6)).clamp_max_(1));
}

void adam(std::vector<Tensor> values, std::vector<Tensor> gradients, std::vector<Tensor> means,
          std::vector<Tensor> squares, Int step, double rate, double beta1, double beta2,
          double eps, double decay) {
  const std::vector steps(values.size(), at::full({}, step, state.floats()));
  at::_fused_adamw_(values, gradients, means, squares, {}, steps, rate, beta1, beta2, decay, eps,
                    /*amsgrad=*/false, /*maximize=*/false);
}

} // namespace kernels
