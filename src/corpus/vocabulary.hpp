// Sums the shards' counts, and chooses the words to keep.
#pragma once

#include <string>
#include <vector>

#include "corpus/count_shards.hpp"
#include "corpus/supervisor.hpp"

namespace w2v {

/// Totals over all the words that were read, kept or not.
struct Census {
  std::uint64_t tokens = 0;
  std::uint64_t distinct_words = 0;
  std::uint64_t highest_count = 0;
  std::uint64_t punctuated_tokens = 0;  ///< Such as "said,": a letter, then punctuation.
};

struct Vocabulary {
  /// Empty, even with `unk`, if no word is kept.
  std::vector<std::string> words;
  std::vector<std::uint64_t> counts;
  Census census;
};

Vocabulary choose_vocabulary(const CountShards& shards, const Options& options,
                             Supervisor& supervisor);

}  // namespace w2v
