// Batches: spans of subsampled tokens, built on the CPU for every back end.
#pragma once

#include <vector>

#include "corpus/corpus_data.hpp"
#include "sgd/sampling.hpp"
#include "sgd/schedule.hpp"

namespace w2v {

/// Each thread has its own, and they share only what they read.
class BatchBuilder {
 public:
  /// Enough that claiming a batch costs nothing, and few enough to stay in the cache.
  static constexpr std::uint64_t steps_per_batch = 8;

  BatchBuilder(const EncodedCorpus& corpus, const Subsampling& subsampling,
               const Schedule& schedule)
      : corpus_(corpus), subsampling_(subsampling), schedule_(schedule) {}

  /// The spans of steps [begin, end), valid until the next call. A step's spans are the same
  /// whichever batch it falls in.
  BatchView build(std::uint64_t begin, std::uint64_t end);

 private:
  const EncodedCorpus& corpus_;
  const Subsampling& subsampling_;
  const Schedule& schedule_;
  std::vector<std::uint32_t> tokens_;
  std::vector<Span> spans_;
};

}  // namespace w2v
