// The window rule, which the CUDA kernels follow; the CPU's is in block_rule.hpp. It is skip-gram
// with negative sampling, where the context words of a window share its negatives.
//
// Each token of a span is the centre of one window. The window's draw 0 picks a radius, and its
// contexts are the other tokens within that radius, left to right. Its target 0 is the centre word,
// with label +1. Its target k is the word that draw k picks, with label -1, and is left out if that
// is the centre word. Draw k is word k % 4 of Philox at the centre's position and group k / 4.
//
// With x a context's input row and y a target's output row, a pair's loss is the sum over targets
// of
//
//     log(1 + exp(-label * x.y))
//
// and with g = learning_rate * label * sigmoid(-label * x.y), the step is x += g y and y += g x.
//
// Steps are taken a tile at a time: up to 6 targets (the outer loop) by up to 10 contexts (the
// inner). At the default settings a window is one tile. Every g of a tile comes from the rows as
// they were before it, and so does every y. A word that repeats among the contexts is treated in
// one of two ways:
//
//   In place (the general CUDA kernel): the contexts step in order, so a later one's
//   `y += g x` sees the x that an earlier one left.
//
//   Private copies (the fast CUDA kernel): each position takes its own copy of its row when it is
//   6 tokens ahead of the centre, steps that, and adds the change to the table after the window in
//   which it is 5 behind.
#pragma once

#include "kernels/common/random.hpp"
#include "kernels/common/views.hpp"

namespace w2v {

constexpr std::uint32_t tile_targets = 6;
constexpr std::uint32_t tile_contexts = 10;

struct Rule {
  std::uint32_t dim;
  std::uint32_t window;
  std::uint32_t negative;
  bool fixed_window;
  std::uint64_t seed;
  std::uint32_t shared_negatives;  ///< The block rule's K: a multiple of 4.
  float output_decay;              ///< The block rule's.

  W2V_HOST_DEVICE std::uint32_t targets() const { return negative + 1; }

  /// Uniform from 1 to `window`, unless that is fixed.
  W2V_HOST_DEVICE std::uint32_t radius(std::uint32_t draw) const {
    return fixed_window ? window
                        : 1 + static_cast<std::uint32_t>(std::uint64_t{draw} * window >> 32);
  }
};

/// Picks a negative. The high half of draw * size is a bucket, and the low half a coin tossed in
/// it.
class AliasDraw {
 public:
  W2V_HOST_DEVICE AliasDraw(std::uint32_t draw, std::uint32_t size)
      : scaled_(std::uint64_t{draw} * size) {}

  W2V_HOST_DEVICE std::uint32_t bucket() const { return static_cast<std::uint32_t>(scaled_ >> 32); }
  W2V_HOST_DEVICE std::uint32_t word(AliasEntry entry) const {
    const std::uint32_t own = static_cast<std::uint32_t>(scaled_) < entry.threshold ? ~0U : 0U;
    return (bucket() & own) | (entry.alias & ~own);  // no branch: the coin cannot be predicted
  }

 private:
  std::uint64_t scaled_;
};

inline std::uint32_t negative_word(AliasTable table, std::uint32_t bits) {
  const AliasDraw draw(bits, table.size);
  return draw.word(table.entries[draw.bucket()]);
}

/// The contexts of the window around `centre`, as indices into its span.
class Contexts {
 public:
  W2V_HOST_DEVICE Contexts(std::uint32_t centre, std::uint32_t radius, std::uint32_t span_length)
      : centre_(centre),
        first_(centre > radius ? centre - radius : 0),
        last_(centre + radius < span_length ? centre + radius : span_length - 1) {}

  W2V_HOST_DEVICE std::uint32_t size() const { return last_ - first_; }
  W2V_HOST_DEVICE std::uint32_t operator[](std::uint32_t i) const {
    return first_ + i + (first_ + i >= centre_ ? 1 : 0);
  }

 private:
  std::uint32_t centre_;
  std::uint32_t first_;
  std::uint32_t last_;
};

}  // namespace w2v
