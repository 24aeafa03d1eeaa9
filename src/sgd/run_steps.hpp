// Building batches on many threads and handing them to a back end.
#pragma once

#include <chrono>
#include <functional>

#include "sgd/backend.hpp"
#include "sgd/batch.hpp"

namespace w2v {

/// Steps that have been trained.
struct StepResult {
  std::uint64_t end = 0;
  LossSum loss;
};

/// Is given the step reached, and returns whether to go on.
using Tick = std::function<bool(std::uint64_t)>;

/// Submits steps [begin, end). Threads claim a batch at a time from one counter, which is all that
/// they share. Every `interval` the calling thread gives `tick` the step reached, and if
/// that returns false no more are claimed. Returns the step before which all were submitted.
std::uint64_t run_steps(const BatchBuilder& prototype, Backend& backend, unsigned threads,
                        std::uint64_t begin, std::uint64_t end, const Tick& tick,
                        std::chrono::milliseconds interval = std::chrono::milliseconds(100));

}  // namespace w2v
