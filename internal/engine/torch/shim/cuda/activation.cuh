// The activations of package device, and their derivatives.

namespace own {

enum Activation { ReLU, LeakyReLU, ELU, Tanh, Sigmoid, Exp, GELU, GELUTanh, LogSigmoid, Log };

constexpr float leak = 0.2f;

DEVICE float logistic(float x) { return 1 / (1 + expf(-x)); }

// GELU is x·Φ(x), for the normal distribution Φ with the density φ.
DEVICE float normal_below(float x) { return 0.5f * (1 + erff(x * 0.70710678f)); }
DEVICE float normal_density(float x) { return 0.39894228f * expf(-0.5f * x * x); }

// GELUTanh takes Φ(x) as (1 + tanh u)/2, with u = √(2/π)·(x + 0.044715·x³).
DEVICE float tanh_u(float x) { return tanhf(0.79788456f * (x + 0.044715f * x * x * x)); }

DEVICE float gelu_tanh_slope(float x) {
  const float t = tanh_u(x);
  const float du = 0.79788456f * (1 + 3 * 0.044715f * x * x);
  return 0.5f * (1 + t) + 0.5f * x * (1 - t * t) * du;
}

// Unary and Binary set each value of dst to a function of those of their sources.
struct Unary {
  float* dst;
  const float* x;
  Int n;

  template <class F>
  DEVICE void operator()(F f) const {
    set_each(dst, n, [&](Int i) { return f(x[i]); });
  }
};

struct Binary {
  float* dst;
  const float* x;
  const float* y;
  Int n;

  template <class F>
  DEVICE void operator()(F f) const {
    set_each(dst, n, [&](Int i) { return f(x[i], y[i]); });
  }
};

KERNEL activate(float* dst, const float* src, Int n, Activation f) {
  const Unary apply{dst, src, n};
  switch (f) {
    case ReLU: return apply([](float x) { return rectified(x); });
    case LeakyReLU: return apply([](float x) { return x > 0 ? x : leak * x; });
    case ELU: return apply([](float x) { return x > 0 ? x : expm1f(x); });
    case Tanh: return apply([](float x) { return tanhf(x); });
    case Sigmoid: return apply([](float x) { return logistic(x); });
    case Exp: return apply([](float x) { return expf(x); });
    case GELU: return apply([](float x) { return x * normal_below(x); });
    case GELUTanh: return apply([](float x) { return 0.5f * x * (1 + tanh_u(x)); });
    case LogSigmoid: return apply([](float x) { return fminf(x, 0) - log1pf(expf(-fabsf(x))); });
    case Log: return apply([](float x) { return logf(x); });
  }
}

// activate_grad multiplies each d by the derivative, given the output y or the input x.
KERNEL activate_grad(float* dst, const float* flow, const float* at, Int n, Activation f) {
  const Binary apply{dst, flow, at, n};
  switch (f) {
    case ReLU: return apply([](float d, float y) { return y <= 0 ? 0 : d; });
    case LeakyReLU: return apply([](float d, float y) { return y > 0 ? d : leak * d; });
    case ELU: return apply([](float d, float y) { return y > 0 ? d : d * (y + 1); });
    case Tanh: return apply([](float d, float y) { return d * (1 - y * y); });
    case Sigmoid: return apply([](float d, float y) { return d * y * (1 - y); });
    case Exp: return apply([](float d, float y) { return d * y; });
    case GELU:
      return apply([](float d, float x) { return d * (normal_below(x) + x * normal_density(x)); });
    case GELUTanh: return apply([](float d, float x) { return d * gelu_tanh_slope(x); });
    case LogSigmoid: return apply([](float d, float x) { return d * logistic(-x); });
    case Log: return apply([](float d, float x) { return d / x; });
  }
}

} // namespace own
