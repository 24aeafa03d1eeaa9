#include "corpus/events/event_sorter.hpp"

#include <queue>

namespace w2v {
namespace {

/// A longer run would keep a request to stop waiting for over a second while it is sorted.
constexpr std::uint64_t longest_run = 1 << 22;

class RunReader {
 public:
  RunReader(const Spool& spool, Extent run) : spool_(&spool), rest_(run) { refill(); }

  const Event& front() const { return events_[at_]; }
  /// Returns false if that was the last.
  bool pop() {
    if (++at_ == events_.size()) refill();
    return !events_.empty();
  }

 private:
  void refill() {
    constexpr std::uint64_t most = 512;
    events_.resize(std::min(most, rest_.size / sizeof(Event)));
    spool_->read(rest_.offset, std::span(events_));
    const std::size_t bytes = std::span(events_).size_bytes();
    rest_ = {rest_.offset + bytes, rest_.size - bytes};
    at_ = 0;
  }

  const Spool* spool_;
  Extent rest_;
  std::vector<Event> events_;
  std::size_t at_ = 0;
};

}  // namespace

EventSorter::EventSorter(const Options& options)
    : run_(std::min(options.count_memory / 4 / sizeof(Event), longest_run)),
      spool_(MemoryPlan(options).spool_bytes) {}

void EventSorter::end_run(std::span<const double> times) {
  const std::span run(run_.data(), std::exchange(size_, 0));
  for (std::size_t i = 0; i < times.size(); ++i) run[i].time = times[i];
  std::ranges::sort(run, {}, [](const Event& event) {
    return std::tuple(event.session, event.time, event.arrival);
  });
  if (!run.empty()) runs_.push_back(spool_.append(std::span<const Event>(run)));
}

void EventSorter::merge(const std::function<void(const Event&)>& visit) && {
  run_ = {};
  std::vector<RunReader> readers;
  using Head = std::tuple<std::uint64_t, double, std::size_t>;  // session, time and run
  std::priority_queue<Head, std::vector<Head>, std::greater<>> heads;
  const auto offer = [&](std::size_t run) {
    heads.emplace(readers[run].front().session, readers[run].front().time, run);
  };
  for (const Extent& run : runs_) {
    readers.emplace_back(spool_, run);
    offer(readers.size() - 1);
  }
  while (!heads.empty()) {
    const std::size_t run = std::get<2>(heads.top());
    heads.pop();
    visit(readers[run].front());
    if (readers[run].pop()) offer(run);
  }
}

}  // namespace w2v
