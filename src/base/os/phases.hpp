// Work that comes in phases, of which each must end before the next begins.
#pragma once

#include <chrono>
#include <functional>
#include <optional>

namespace w2v {

/// Tasks that may run in any order, on any thread. They are begun in the order of their numbers.
struct Phase {
  unsigned tasks = 0;
  std::function<void(unsigned task, unsigned thread)> run;
};

/// Gives the next phase, or nothing at the end. It is told whether `tick` has asked to stop.
using NextPhase = std::function<std::optional<Phase>(bool stopping)>;

/// As `supervise_threads`, but the threads share out one phase after another. `next` is called
/// between them, while no task runs.
void supervise_phases(unsigned threads, const NextPhase& next, const std::function<bool()>& tick,
                      std::chrono::milliseconds interval);

}  // namespace w2v
