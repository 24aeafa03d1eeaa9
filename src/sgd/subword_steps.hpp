// How much of a word's change each of its subwords takes.
//
// All the words of a stretch of text are composed before any is trained, so those that share an
// n-gram each correct the same error in it, and the sum would overshoot. A row's steps are scaled
// so that together they amount to a few whole corrections at most.
#pragma once

#include "sgd/job.hpp"

namespace w2v {

class SubwordSteps {
 public:
  /// For `workers` that each train a stretch of so many tokens at once.
  SubwordSteps(const Job& job, unsigned workers, double tokens);

  SubwordTables tables(Weights& weights) const {
    return {weights.input.racy(), weights.ngrams.racy(), starts.data(), subwords.data()};
  }

  std::vector<std::uint64_t> starts{0};
  std::vector<Subword> subwords;
};

}  // namespace w2v
