#include "sgd/batch.hpp"
#include "kernels/common/random.hpp"

#include <algorithm>
#include <array>

namespace w2v {

static_assert(EncodedCorpus::block_capacity <= max_span_tokens);

BatchView BatchBuilder::build(std::uint64_t begin, std::uint64_t end) {
  tokens_.resize(std::max(tokens_.size(), (end - begin) * EncodedCorpus::block_capacity));
  spans_.clear();
  std::uint32_t* const tokens = tokens_.data();
  const std::uint32_t* const thresholds = subsampling_.keep_thresholds.data();
  std::array<std::uint32_t, EncodedCorpus::block_capacity> entries;
  std::uint32_t kept = 0;

  for (std::uint64_t step = begin; step < end; ++step) {
    const std::size_t size = corpus_.read(schedule_.block(step), entries);
    const float learning_rate = schedule_.learning_rate(step);
    RandomSequence random(schedule_.seed(), step, Stream::subsample);
    std::uint64_t position = step * max_span_tokens;

    for (std::size_t i = 0; i < size; ++i) {
      const std::uint32_t first = kept;
      for (; i < size && entries[i] != EncodedCorpus::line_end; ++i) {
        tokens[kept] = entries[i];  // written either way: a branch here could not be predicted
        kept += random.next() <= thresholds[entries[i]] ? 1 : 0;
      }
      if (kept > first) spans_.push_back({position, first, kept - first, learning_rate});
      position += kept - first;
    }
  }
  return {tokens, spans_.data(), static_cast<std::uint32_t>(spans_.size())};
}

}  // namespace w2v
