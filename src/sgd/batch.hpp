// Batches: spans of subsampled tokens, built on the CPU for every back end.
#pragma once

#include <vector>

#include "corpus/corpus_data.hpp"
#include "sgd/sampling.hpp"
#include "sgd/schedule.hpp"

namespace w2v {

class Batch {
 public:
  void clear();
  /// It must get at least one token, and at most `max_span_tokens`.
  void begin_span(std::uint64_t position, float learning_rate);
  /// To the last span.
  void add_line(std::span<const std::uint32_t> words);

  BatchView view() const {
    return {tokens_.data(), spans_.data(), static_cast<std::uint32_t>(spans_.size())};
  }

 private:
  std::vector<Token> tokens_;  // it never shrinks
  std::uint32_t size_ = 0;
  std::vector<Span> spans_;
};

/// Each thread has its own, and they share only what they read.
class BatchBuilder {
 public:
  /// Enough that claiming a batch costs nothing, and few enough to stay in the cache.
  static constexpr std::uint64_t usual_steps = 8;

  BatchBuilder(const EncodedCorpus& corpus, const Subsampling& subsampling,
               const Schedule& schedule, std::uint64_t steps_per_batch = usual_steps)
      : corpus_(corpus), subsampling_(subsampling), schedule_(schedule), steps_(steps_per_batch) {}

  std::uint64_t steps_per_batch() const { return steps_; }

  /// The spans of steps [begin, end), valid until the next call. A step's span is the same
  /// whichever batch it falls in, and one that keeps no token has none.
  BatchView build(std::uint64_t begin, std::uint64_t end);

 private:
  const EncodedCorpus& corpus_;
  const Subsampling& subsampling_;
  const Schedule& schedule_;
  std::uint64_t steps_;
  Batch batch_;
};

}  // namespace w2v
