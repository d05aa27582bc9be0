// Decodes the commands that Go writes. A command is a kernel's number and then its arguments, in
// words of 64 bits. The kernel's signature says what they are.
#pragma once

#include <ATen/ATen.h>

#include <bit>
#include <cstring>
#include <deque>
#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>

using at::Tensor;
using Int = int64_t;

// Precision is device.Precision.
enum Precision { FP32, TF32, BF16 };

// Capture is what the commands note while a graph is made of them.
struct Capture {
  const Int* words;
  Tensor on_device; // where they will be
  std::unordered_map<Tensor*, Tensor> slots; // as they were found
};

// Each device has a thread of its own, as ATen keeps the current GPU and its handles by thread.
struct State {
  at::Device device{at::kCPU};
  Precision precision = FP32;

  // A slot is the flat tensor that a Go buffer stands for. It has no memory until a kernel sets it,
  // so that ATen's results need no copy.
  std::deque<Tensor> slots;

  void* stream = nullptr;
  Capture* capture = nullptr;

  void* module = nullptr; // the kernels of cuda/
  std::unordered_map<const char*, void*> functions;

  at::TensorOptions floats() const { return at::TensorOptions(device).dtype(at::kFloat); }
};
inline thread_local State state;

inline Tensor scratch(at::IntArrayRef shape) { return at::empty(shape, state.floats()); }

// data accepts the undefined tensor that stands for an absent operand.
template <class T = float>
T* data(const Tensor& x) {
  return x.defined() ? static_cast<T*>(x.data_ptr()) : nullptr;
}

// Out is a buffer that a kernel sets or changes.
struct Out {
  Tensor* slot;
  Int size;

  explicit operator bool() const { return slot != nullptr; }

  // result must be new, and no view of an input: other kernels change buffers in place.
  void set(const Tensor& result) const {
    TORCH_CHECK(result.numel() == size, result.numel(), " values for a buffer of ", size);
    *slot = result.to(at::kFloat).contiguous().view(-1);
  }

  void put(Tensor result, bool add, bool relu) const {
    if (add) result = result + get().view(result.sizes());
    set(relu ? result.relu_() : result);
  }

  Tensor& get() const {
    if (!slot->defined()) *slot = scratch({size});
    return *slot;
  }
};

inline float* data(const Out& buffer) { return data(buffer.get()); }

// Host is an array within the command. It is gone when the kernel returns.
struct Host {
  const char* start;
  Int bytes;

  std::string text() const { return {start, static_cast<size_t>(bytes)}; }

  // staged returns the bytes on the host, in a tensor of floats whatever they stand for.
  Tensor staged() const {
    const Tensor copy = at::empty({(bytes + 3) / 4}, at::dtype(at::kFloat).pinned_memory(pinned()));
    std::memcpy(copy.data_ptr(), start, bytes);
    return copy;
  }

  // Pinned memory lets a copy wait its turn on the stream, but is never given back to the system.
  bool pinned() const { return state.device.is_cuda() && bytes <= 8 << 20; }

  // upload returns them on the device.
  Tensor upload() const {
    if (const Capture* capture = state.capture) {
      const Int offset = start - reinterpret_cast<const char*>(capture->words);
      return capture->on_device.narrow(0, offset / 4, (bytes + 3) / 4).clone();
    }
    return staged().to(state.device, at::kFloat, /*non_blocking=*/pinned());
  }
};

struct Reader {
  const Int* next;

  Int read(Int*) { return *next++; }
  int read(int*) { return static_cast<int>(*next++); }
  bool read(bool*) { return *next++ != 0; }
  double read(double*) { return std::bit_cast<double>(*next++); }

  // An address is that of memory which Go has pinned, for a kernel's answer.
  void* read(void**) { return reinterpret_cast<void*>(*next++); }

  // A buffer is its slot's number, where 0 is none, and its size.
  Out read(Out*) {
    const Int id = *next++;
    const Int size = *next++;
    if (id >= std::ssize(state.slots)) state.slots.resize(id + 1);
    if (id != 0 && state.capture) state.capture->slots.try_emplace(&state.slots[id], state.slots[id]);
    return {id == 0 ? nullptr : &state.slots[id], size};
  }

  Tensor read(Tensor*) {
    const Out buffer = get<Out>();
    return buffer ? buffer.get() : Tensor();
  }

  Host read(Host*) {
    const Int bytes = *next++;
    const Host array{reinterpret_cast<const char*>(next), bytes};
    next += (bytes + 7) / 8;
    return array;
  }

  std::vector<Tensor> read(std::vector<Tensor>*) {
    std::vector<Tensor> tensors(*next++);
    for (Tensor& x : tensors) x = get<Tensor>();
    return tensors;
  }

  // A struct of arguments reads its own fields.
  template <class T>
  T read(T*) {
    return T(*this);
  }

  template <class T>
  T get() {
    return read(static_cast<T*>(nullptr));
  }

  // Braces evaluate from left to right.
  template <class... Arguments>
  void call(void (*kernel)(Arguments...)) {
    std::apply(kernel, std::tuple<Arguments...>{get<Arguments>()...});
  }
};

// operand gives an input of a product the precision that the user chose.
inline Tensor operand(const Tensor& x) {
  return state.precision == BF16 && x.defined() ? x.to(at::kBFloat16) : x;
}
