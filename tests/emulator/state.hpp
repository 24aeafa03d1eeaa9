// What the emulator's own files share.
#pragma once

#include <cuda_runtime.h>

#include <array>
#include <map>
#include <memory>
#include <mutex>
#include <random>

#include "emulator/emulator.hpp"

namespace w2v::emulator {

struct Allocation {
  std::size_t bytes = 0;
  int card = 0;
  // In the running kernel. The read-only cache is not coherent, so the two must not meet.
  bool read_as_constant = false;
  bool written = false;
};

struct State {
  Setup setup;
  Counters counters;
  std::map<const char*, Allocation> allocations;
  std::mt19937_64 random;
  cudaError_t sticky_error = cudaSuccess;
  std::map<void*, std::size_t> pinned;
  std::int64_t process = 0;  ///< In which CUDA started.

  /// The allocation that holds all of these bytes, or null.
  Allocation* find(const void* address, std::size_t bytes);
  /// The cards that the runtime lists, as indices into `setup.cards`.
  std::vector<int> visible_cards() const;
};

State& state();
std::recursive_mutex& state_mutex();
/// The calling thread's card, as an index into `setup.cards`.
int current_card();

/// Wraps each runtime call: counts it, fails it if that is asked for or the driver would, and sets
/// the thread's last error. A call that releases something does so even when it fails.
enum class Call { needs_driver, needs_nothing, releases };
cudaError_t runtime_call(const char* name, const std::function<cudaError_t()>& body,
                         Call kind = Call::needs_driver);

/// Queues a kernel, or the like.
cudaError_t enqueue(cudaStream_t stream, std::function<void()> work);

struct Grid {
  unsigned blocks;
  unsigned block_threads;
  std::size_t shared_bytes;
  unsigned resident_blocks;
  int architecture;  ///< That its code was compiled for.
};

/// Runs a kernel to its end. A fault becomes the sticky error.
void run_grid(const std::function<void()>& thread, const Grid& grid);
/// From a kernel's thread: a fault. It does not return.
void abandon_lane(cudaError_t error, std::string_view what);

/// A lane's parts of a tensor core's two factors.
using Operands = std::array<float, 6>;
/// Waits for the warp, and returns those of all its lanes. They last until the next call.
const Operands* gather_operands(const Operands& own);

}  // namespace w2v::emulator
