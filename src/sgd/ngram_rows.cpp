#include "sgd/ngram_rows.hpp"

#include <algorithm>

#include "base/buffer.hpp"

namespace w2v {

NgramRows NgramRows::of(std::span<const std::string> words, std::span<const std::uint64_t> counts,
                        NgramRule rule) {
  return of(counts, rule, [&](std::size_t word) { return rule.buckets_of(words[word]); });
}

NgramRows NgramRows::of(std::span<const std::uint64_t> counts, NgramRule rule,
                        const std::function<std::vector<std::uint32_t>(std::size_t)>& buckets_of) {
  NgramRows ngrams{rule, {}, {0}};
  Buffer<std::uint32_t> places(rule.buckets);                 // among `used`, from 1
  std::vector<std::pair<std::uint64_t, std::uint32_t>> used;  // a count and a bucket
  for (std::size_t word = 0; word < counts.size(); ++word) {
    for (const std::uint32_t bucket : buckets_of(word)) {
      if (places[bucket] == 0) {
        used.emplace_back(0, bucket);
        places[bucket] = used.size();
      }
      used[places[bucket] - 1].first += counts[word];
      ngrams.rows.push_back(bucket);
    }
    ngrams.starts.push_back(ngrams.rows.size());
  }

  // It is stable, so the n-grams that only one word has stay side by side.
  std::ranges::stable_sort(used, std::greater(), [](const auto& entry) { return entry.first; });
  for (const auto& [count, bucket] : used) {
    places[bucket] = ngrams.buckets.size();
    ngrams.buckets.push_back(bucket);
  }
  for (std::uint32_t& row : ngrams.rows) row = places[row];
  return ngrams;
}

}  // namespace w2v
