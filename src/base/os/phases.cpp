#include "base/os/phases.hpp"

#include <atomic>
#include <mutex>
#include <thread>

#include "base/os/threads.hpp"
#include "base/stopwatch.hpp"

namespace w2v {
namespace {

/// No thread waits for another, only for tasks. So any number of them can do all of the work.
class PhaseQueue {
 public:
  explicit PhaseQueue(const NextPhase& next) : next_(next) {}

  void work(unsigned thread, const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    try {
      while (!is_over_) {
        if (begun_ < phase_.tasks) {
          const unsigned task = begun_++;
          lock.unlock();
          phase_.run(task, thread);
          lock.lock();
          ++ended_;
        } else if (ended_ == phase_.tasks) {
          begin(next_(stop.stop_requested()));
        } else {
          const unsigned seen = changes_;
          lock.unlock();
          wait_for_change(seen);
          lock.lock();
        }
      }
    } catch (...) {
      if (!lock) lock.lock();
      begin(std::nullopt);
      throw;
    }
  }

 private:
  void begin(std::optional<Phase> phase) {
    is_over_ = !phase;
    if (phase) {
      phase_ = std::move(*phase);
      begun_ = ended_ = 0;
    }
    ++changes_;
    changes_.notify_all();
  }

  /// The wait is usually shorter than a sleeping thread would take to wake.
  void wait_for_change(unsigned seen) const {
    for (const Stopwatch clock; changes_ == seen && clock.seconds() < 1e-3;) {
      std::this_thread::yield();
    }
    changes_.wait(seen);
  }

  const NextPhase& next_;
  std::mutex mutex_;
  Phase phase_;
  unsigned begun_ = 0;
  unsigned ended_ = 0;
  bool is_over_ = false;
  std::atomic<unsigned> changes_ = 0;
};

}  // namespace

void supervise_phases(unsigned threads, const NextPhase& next, const std::function<bool()>& tick,
                      std::chrono::milliseconds interval) {
  PhaseQueue queue(next);
  supervise_threads(threads, std::bind_front(&PhaseQueue::work, &queue), tick, interval);
}

}  // namespace w2v
