// A step of Adam on several parameters in one launch.

namespace own {

struct AdamSlot {
  float* value;
  const float* gradient;
  float* mean;
  float* square;
  Int size;
  Int first_block, end_block;
};

// Adam travels as a kernel's argument, of which there may be 4 kB.
struct Adam {
  static constexpr int most_slots = 32;

  AdamSlot slots[most_slots];
  float rate1, rate2, decay, step, unbias, eps;
};

// m ← m + rate1·(g − m); v ← v + rate2·(g² − v); p ← decay·p − step·m/(√v·unbias + eps)
KERNEL adam(Adam a) {
  int number = 0;
  while (a.slots[number].end_block <= block()) number++;
  const AdamSlot s = a.slots[number];
  const Int first = (block() - s.first_block) * block_values;
  for (const int j : in_block(least<Int>(block_values, s.size - first))) {
    const Int i = first + j;
    const float g = s.gradient[i];
    const float m = s.mean[i] + a.rate1 * (g - s.mean[i]);
    const float v = s.square[i] + a.rate2 * (g * g - s.square[i]);
    s.value[i] = a.decay * s.value[i] - a.step * m / (sqrtf(v) * a.unbias + a.eps);
    s.mean[i] = m;
    s.square[i] = v;
  }
}

} // namespace own
