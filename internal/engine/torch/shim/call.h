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

#include "driver.h"

using at::Tensor;
using Int = int64_t;

// Precision is device.Precision.
enum Precision { FP32, TF32, BF16 };

// Each device has a thread of its own, as ATen keeps the current GPU and its handles by thread.
struct State {
  at::Device device{at::kCPU};
  Precision precision = FP32;

  // A slot is the flat tensor that a Go buffer stands for. It has no memory until a kernel sets it,
  // so that ATen's results need no copy.
  std::deque<Tensor> slots;

  Tensor workspace; // what own::Workspace points into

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

  Int floats() const { return (bytes + 3) / 4; }
  std::string text() const { return {start, static_cast<size_t>(bytes)}; }

  // upload returns the bytes on the device, in a tensor of floats whatever they stand for.
  Tensor upload() const {
    const Tensor result = scratch({floats()});
    upload_to(result);
    return result;
  }

  void upload_to(const Tensor& dst) const {
    // The driver takes a small array along with its command. A larger one waits its turn on the
    // stream only if it is in pinned memory, which is never given back to the system.
    constexpr Int most_inline = 64 << 10;
    constexpr Int most_pinned = 8 << 20;
    TORCH_CHECK(floats() == dst.numel(), floats(), " values for a buffer of ", dst.numel());
    if (!state.device.is_cuda()) {
      std::memcpy(dst.data_ptr(), start, bytes);
    } else if (bytes <= most_inline || bytes > most_pinned) {
      driver::upload(dst.data_ptr(), start, bytes);
    } else {
      const Tensor staged = at::empty({floats()}, at::dtype(at::kFloat).pinned_memory(true));
      std::memcpy(staged.data_ptr(), start, bytes);
      dst.copy_(staged, /*non_blocking=*/true);
    }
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

  // An enumeration is its number, and a struct of arguments reads its own fields.
  template <class T>
  T read(T*) {
    if constexpr (std::is_enum_v<T>) {
      return static_cast<T>(*next++);
    } else {
      return T(*this);
    }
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
