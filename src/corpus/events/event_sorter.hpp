// Puts any number of events in order, in a fixed amount of memory.
#pragma once

#include <functional>

#include "corpus/count_shards.hpp"

namespace w2v {

struct Event {
  std::uint64_t session;  ///< A hash of its name.
  double time;
  std::uint32_t item;
  std::uint32_t arrival;  ///< Within its run. It decides between events at the same time.
};

/// A merge sort, whose runs wait in a Spool.
class EventSorter {
 public:
  explicit EventSorter(const Options& options);

  /// Returns true if the run is full, and must be ended.
  bool add(std::uint64_t session, std::uint32_t item) {
    run_[size_] = {session, 0, item, size_};
    return ++size_ == run_.size();
  }
  /// `times` has one for each event of the run, or none.
  void end_run(std::span<const double> times);

  /// Visits the events of the runs that have ended, by session, then time, then arrival.
  void merge(const std::function<void(const Event&)>& visit) &&;

 private:
  Buffer<Event> run_;
  std::uint32_t size_ = 0;
  Spool spool_;
  std::vector<Extent> runs_;
};

}  // namespace w2v
