// Replays a training step as a CUDA graph. Go says when a step has the commands of the one before,
// but for the values in their arrays. One launch then stands for the step's dozens or hundreds.
//
// A graph has its addresses built in. Its buffers must therefore be where they were, and nothing
// else may be given the memory of its temporaries. The allocator lends a stream's memory to no other
// stream, so a graph is captured on one that does nothing else, and only one graph lives at a time.
#pragma once

#include <ATen/DeviceAccelerator.h>
#include <c10/core/CachingDeviceAllocator.h>

#include <memory>

#include "call.h"
#include "streams.h"

// Batch is torch.role.
enum Batch { Plain, Repeated, Between };

class Graph {
 public:
  // capture records the commands, and does none of them. It returns nothing if it fails.
  template <class Commands>
  static std::unique_ptr<Graph> capture(const Int* words, Int count, Commands commands) {
    auto graph = std::make_unique<Graph>();
    graph->words = scratch({2 * count});
    Capture notes{words, graph->words, {}};
    void* recorded = nullptr;
    bool whole = true;
    state.capture = &notes;
    void* const capturing = streams::own().capturing;
    streams::enter(capturing);
    constexpr int relaxed = 2; // other runs go on meanwhile
    try {
      driver::call("cuStreamBeginCapture_v2", capturing, relaxed);
      commands();
    } catch (const std::exception&) {
      whole = false;
    }
    whole &= driver::invoke(driver::cuda("cuStreamEndCapture"), capturing, &recorded) == 0;
    streams::enter(streams::own().working);
    state.capture = nullptr;

    if (whole) {
      whole = driver::invoke(driver::cuda("cuGraphInstantiateWithFlags"), &graph->executable, recorded, 0ull) == 0;
    }
    if (recorded) driver::invoke(driver::cuda("cuGraphDestroy"), recorded);
    for (auto& [slot, before] : notes.slots) {
      graph->inputs.emplace_back(slot, data(before));
      if (!slot->is_same(before)) graph->outputs.emplace_back(slot, *slot);
      *slot = before;
    }
    graph->retries = allocator_retries();
    return whole ? std::move(graph) : nullptr;
  }

  // fits is false too once the allocator has run short, since it then frees all that is not in use.
  bool fits() const {
    const auto in_place = [](const auto& input) { return data(*input.first) == input.second; };
    return std::ranges::all_of(inputs, in_place) && retries == allocator_retries();
  }

  // replay takes the arrays of these commands.
  void replay(const Int* given, Int count) const {
    words.copy_(Host{reinterpret_cast<const char*>(given), 8 * count}.staged(), /*non_blocking=*/true);
    driver::call("cuGraphLaunch", executable, state.stream);
    for (const auto& [slot, tensor] : outputs) *slot = tensor;
  }

  ~Graph() {
    if (executable) driver::invoke(driver::cuda("cuGraphExecDestroy"), executable);
  }

 private:
  static Int allocator_retries() {
    return at::accelerator::getDeviceStats(state.device.index()).num_alloc_retries;
  }

  void* executable = nullptr;
  Tensor words; // of the commands, on the GPU
  std::vector<std::pair<Tensor*, float*>> inputs;
  std::vector<std::pair<Tensor*, Tensor>> outputs;
  Int retries = 0;
};

// Replayer decides when a graph is worth its capture, which costs a few steps.
class Replayer {
 public:
  template <class Commands>
  void run(Batch batch, const Int* words, Int count, Commands commands) {
    if (batch == Plain || (batch == Repeated && graph && !graph->fits())) drop();
    if (batch == Repeated && !graph && state.device.is_cuda() && ++waited >= patience) {
      waited = 0;
      graph = has_room() ? Graph::capture(words, count, commands) : nullptr;
      if (!graph) patience *= 2;
    }
    if (batch != Repeated || !graph) return commands();
    graph->replay(words, count);
    replays++;
  }

  void drop() {
    constexpr Int worthwhile = 4;
    if (graph) patience = replays < worthwhile ? 2 * patience : 1;
    graph.reset();
    replays = 0;
  }

 private:
  // A graph keeps a second set of temporaries, and the allocator must not run short for that.
  static bool has_room() {
    size_t free = 0;
    size_t total = 0;
    driver::call("cuMemGetInfo_v2", &free, &total);
    return free > total / 2;
  }

  std::unique_ptr<Graph> graph;
  Int replays = 0;
  Int waited = 0;
  Int patience = 1; // repeated steps before the next capture
};
inline thread_local Replayer replayer;
