// The n-grams of a vocabulary, as rows of a table.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "text/ngrams.hpp"

namespace w2v {

/// Only the buckets that some word uses have a row, the commonest first.
struct NgramRows {
  static NgramRows of(std::span<const std::string> words, std::span<const std::uint64_t> counts,
                      NgramRule rule);
  /// The same, where something else knows the buckets of each word.
  static NgramRows of(std::span<const std::uint64_t> counts, NgramRule rule,
                      const std::function<std::vector<std::uint32_t>(std::size_t)>& buckets_of);

  std::span<const std::uint32_t> of_word(std::size_t word) const {
    return {rows.data() + starts[word], rows.data() + starts[word + 1]};
  }

  NgramRule rule;
  std::vector<std::uint64_t> buckets;  ///< Each row's.
  std::vector<std::uint64_t> starts;   ///< Where each word's begin in `rows`, and the last's end.
  std::vector<std::uint32_t> rows;
};

}  // namespace w2v
