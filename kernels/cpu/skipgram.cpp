// Walks a batch span by span, and hands its blocks to block-inl.hpp.
//
// Memory traffic: a block brings in 16 input rows, 16 new positives and its negatives. All of a
// span's draws are made first, so those rows are known early, and are prefetched from inside the
// arithmetic of the block before.
//
// Races: threads read and write shared rows with no synchronization; see RacyTable.
#include "kernels/cpu/skipgram.hpp"

#include <span>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/skipgram.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/cpu/block-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace w2v::cpu::HWY_NAMESPACE {
namespace {

/// Lays out the lines of one step, from `span` on, and moves past them. Returns their tokens.
HWY_NOINLINE std::size_t gather(const KernelArguments& arguments, BatchView batch,
                                const Span*& span, Scratch& scratch) {
  const ThreadTable input = arguments.input, output = arguments.output;
  std::uint32_t* const words = scratch.words;
  std::uint32_t* const lines = scratch.lines;
  float** const inputs = scratch.input_rows;
  float** const outputs = scratch.output_rows;
  const std::uint64_t step = span->position / max_span_tokens;
  std::size_t length = 0;
  for (; span != batch.spans + batch.span_count && span->position / max_span_tokens == step;
       ++span) {
    const std::uint32_t line = length + 1;
    for (const std::uint32_t word : std::span(batch.tokens + span->begin, span->length)) {
      words[length] = word;
      lines[length] = line;
      inputs[length] = input.row(word);
      outputs[length++] = output.row(word);
    }
  }
  for (std::size_t i = length; i < length + Scratch::margin; ++i) {
    words[i] = Scratch::no_word;
    lines[i] = i + 1;
    inputs[i] = outputs[i] = scratch.blank_row;
  }
  return length;
}

HWY_NOINLINE void draw_negatives(const KernelArguments& arguments, std::uint64_t position,
                                 std::size_t blocks, Scratch& scratch) {
  const std::uint64_t seed = arguments.rule.seed;
  const std::size_t shared = arguments.rule.shared_negatives;
  const AliasTable noise = arguments.negatives;
  const ThreadTable output = arguments.output;
  std::uint32_t* const words = scratch.negative_words;
  for (std::uint32_t group = 0; 4 * group < shared; ++group) {
    std::uint32_t bits[4][Scratch::span_blocks];
    for (std::size_t b = 0; b < (blocks + 15) / 16 * 16;
         ++b) {  // the compiler vectorizes this loop
      const Bits128 draws = philox(seed, position + b * block_tokens, group, Stream::window);
      W2V_UNROLL for (std::size_t k = 0; k < 4; ++k) bits[k][b] = draws.word[k];
    }
    for (std::size_t b = 0; b < blocks; ++b) {
      W2V_UNROLL for (std::size_t k = 0; k < 4; ++k) {
        words[b * shared + 4 * group + k] = bits[k][b];
        prefetch(noise.entries + AliasDraw(bits[k][b], noise.size).bucket());
      }
    }
  }
  float** const rows = scratch.negative_rows;
  for (std::size_t i = 0; i < blocks * shared; ++i) {
    words[i] = negative_word(noise, words[i]);
    rows[i] = output.row(words[i]);
  }
}

HWY_NOINLINE LossSum train_blocks(const Rule& rule, std::size_t length, float learning_rate,
                                  Scratch& scratch) {
  LaneTotals totals{hn::Zero(floats), hn::Zero(floats)};
  for (std::size_t first = 0; first < length; first += block_tokens) {
    Block(rule, scratch, first / block_tokens, learning_rate)
        .train(std::min<std::size_t>(block_tokens, length - first), totals);
  }
  return {sum_of_lanes(totals.loss), sum_of_lanes(totals.pairs)};
}

}  // namespace

LossSum train_spans(const KernelArguments& arguments, BatchView batch, Scratch& scratch) {
  LossSum total;
  for (const Span* span = batch.spans; span != batch.spans + batch.span_count;) {
    const Span& first = *span;
    const std::size_t length = gather(arguments, batch, span, scratch);
    draw_negatives(arguments, first.position, (length + block_tokens - 1) / block_tokens, scratch);
    total += train_blocks(arguments.rule, length, first.learning_rate, scratch);
  }
  return total;
}

const char* target_name() {
  return lanes == 16 ? "AVX-512" : hwy::TargetName(HWY_TARGET);
}

}  // namespace w2v::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace w2v::cpu {

HWY_EXPORT(train_spans);
HWY_EXPORT(target_name);

Kernel::Kernel(const KernelArguments& arguments)
    : arguments_(arguments), scratch_(std::make_unique<Scratch>(arguments.rule)) {}
Kernel::Kernel(Kernel&&) noexcept = default;
Kernel::~Kernel() = default;

LossSum Kernel::train(BatchView batch) {
  return HWY_DYNAMIC_DISPATCH(train_spans)(arguments_, batch, *scratch_);
}

const char* simd_target() {
  return HWY_DYNAMIC_DISPATCH(target_name)();
}

}  // namespace w2v::cpu
#endif
