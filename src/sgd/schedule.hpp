// Which block of the corpus each step of a run trains, and at what rate.
#pragma once

#include <cstdint>

#include "w2v/options.hpp"

namespace w2v {

/// A step is one block. Each epoch takes every block once, in an order of its own. All of it
/// follows from the step's number, so that number is the whole position of a run.
class Schedule {
 public:
  Schedule(std::uint64_t blocks, const Options& options)
      : blocks_(blocks),
        epochs_(options.epochs),
        first_rate_(options.lr),
        last_rate_(options.min_lr),
        seed_(options.seed) {}

  std::uint64_t seed() const { return seed_; }
  std::uint64_t steps_per_epoch() const { return blocks_; }
  std::uint64_t steps() const { return blocks_ * epochs_; }

  std::uint64_t block(std::uint64_t step) const;
  /// Falls linearly from `lr` to `min_lr`, but not below a ten-thousandth of `lr`.
  float learning_rate(std::uint64_t step) const;

 private:
  std::uint64_t blocks_;
  std::uint32_t epochs_;
  double first_rate_;
  double last_rate_;
  std::uint64_t seed_;
};

}  // namespace w2v
