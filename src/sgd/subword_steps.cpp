#include "sgd/subword_steps.hpp"

#include <cmath>

namespace w2v {

SubwordSteps::SubwordSteps(const Job& job, unsigned workers, double tokens) {
  constexpr double pull_per_hit = 2;  // at a rate of 1, in the direction that is pulled hardest
  constexpr double most_corrections = 4;
  const NgramRows& ngrams = *job.objective.shapes().ngrams;
  const std::size_t words = ngrams.starts.size() - 1;

  std::vector<float> corrections(words);
  std::vector<float> shared(ngrams.buckets.size());
  for (std::size_t word = 0; word < words; ++word) {
    const double pull = pull_per_hit * job.learning_rate * job.objective.hits(word, tokens).input;
    corrections[word] = workers * -std::expm1(-pull);
    for (const std::uint32_t row : ngrams.of_word(word)) shared[row] += corrections[word];
  }

  const auto scale = [&](float sum) {
    return static_cast<float>(sum > most_corrections ? most_corrections / sum : 1);
  };
  subwords.reserve(words + ngrams.rows.size());
  for (std::uint32_t word = 0; word < words; ++word) {
    subwords.push_back({word, scale(corrections[word])});
    for (const std::uint32_t row : ngrams.of_word(word))
      subwords.push_back({row, scale(shared[row])});
    starts.push_back(subwords.size());
  }
}

}  // namespace w2v
