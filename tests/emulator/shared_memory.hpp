// A block's shared memory, and the races in it.
//
// Kernels are compiled with ThreadSanitizer's instrumentation but not linked with its runtime, so
// each of their loads and stores calls this file. Two threads race if they touch the same bytes
// between two barriers, and one of them writes. That is a fault in whatever order they happen to
// run. A warp's barrier counts for its own threads.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace w2v::emulator {

class SharedMemory {
 public:
  /// Poisons it, for a new block.
  void reset(std::size_t bytes);
  /// Makes it the one that kernels see.
  void enter();
  void pass_barrier();
  /// For the running thread.
  void pass_warp_barrier();
  void touch(std::size_t offset, std::size_t bytes, bool writes);

 private:
  /// Who made the latest accesses of one kind to one place.
  struct Mark {
    std::uint32_t interval = 0;  // between barriers
    std::uint16_t warp_barriers = 0;
    std::uint16_t thread = 0;  // or several: of one warp, or of many
  };
  struct Cell {
    Mark written;
    Mark read;
  };

  void touch(Cell& cell, bool writes) const;

  std::vector<char> saved_;
  std::vector<Cell> words_;
  std::vector<Cell> bytes_;  // for accesses of less than a word
  std::uint32_t interval_ = 0;
  std::array<std::uint16_t, 1024> warp_barriers_{};  // that each thread has passed
};

void pass_warp_barrier();
/// Checks an access by the running thread, if it is to shared memory.
void touch_shared(const void* address, std::size_t bytes, bool writes);

}  // namespace w2v::emulator
