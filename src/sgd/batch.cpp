#include "sgd/batch.hpp"

#include <algorithm>
#include <array>

#include "kernels/common/random.hpp"

namespace w2v {

static_assert(EncodedCorpus::block_capacity <= max_span_tokens);

void Batch::clear() {
  spans_.clear();
  size_ = 0;
}

void Batch::begin_span(std::uint64_t position, float learning_rate) {
  spans_.push_back({position, size_, 0, learning_rate, 0});
  tokens_.resize(std::max<std::size_t>(tokens_.size(), size_ + max_span_tokens));
}

void Batch::add_line(std::span<const std::uint32_t> words) {
  const auto length = static_cast<std::uint32_t>(words.size());
  Token* const tokens = tokens_.data() + size_;
  for (std::uint32_t i = 0; i < length; ++i) {
    tokens[i] = {words[i], static_cast<std::uint16_t>(i),
                 static_cast<std::uint16_t>(length - 1 - i)};
  }
  size_ += length;
  spans_.back().length += length;
  spans_.back().longest_line = std::max(spans_.back().longest_line, length);
}

BatchView BatchBuilder::build(std::uint64_t begin, std::uint64_t end) {
  batch_.clear();
  const std::uint32_t* const thresholds = subsampling_.keep_thresholds.data();
  std::array<std::uint32_t, EncodedCorpus::block_capacity> entries;
  std::array<std::uint32_t, EncodedCorpus::block_capacity> line;

  for (std::uint64_t step = begin; step < end; ++step) {
    const std::size_t size = corpus_.read(
        {schedule_.block(step), step / schedule_.steps_per_epoch(), schedule_.seed()}, entries);
    RandomSequence random(schedule_.seed(), step, Stream::subsample);
    for (std::size_t i = 0, kept_in_step = 0; i < size; ++i) {
      std::size_t kept = 0;
      for (; i < size && entries[i] != EncodedCorpus::line_end; ++i) {
        line[kept] = entries[i];  // written either way: a branch here could not be predicted
        kept += random.next() <= thresholds[entries[i]] ? 1 : 0;
      }
      if (kept == 0) continue;
      if (kept_in_step == 0)
        batch_.begin_span(step * max_span_tokens, schedule_.learning_rate(step));
      batch_.add_line({line.data(), kept});
      kept_in_step += kept;
    }
  }
  return batch_.view();
}

}  // namespace w2v
