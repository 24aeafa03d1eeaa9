#include "corpus/phrases/find_phrases.hpp"

#include <bit>
#include <cmath>
#include <set>
#include <unordered_map>

#include "corpus/phrases/pair_counts.hpp"
#include "corpus/phrases/scan.hpp"
#include "corpus/vocabulary.hpp"
#include "corpus/word_table.hpp"
#include "model/phrases.hpp"

namespace w2v {
namespace {

/// A pair of words that are frequent enough to be joined is counted under a key that spells it:
///
///     | 1 | the connectors between them, as a number | the first's row | the second's row |
///
/// Any other matters only to the number of different pairs, and is counted under a hash.
class PairKeys {
 public:
  explicit PairKeys(std::size_t rows) : row_bits_(std::bit_width(rows)) {}

  /// `between` is empty, or each connector with glue after it. Nothing if there have been too many
  /// different runs of connectors.
  std::optional<std::uint64_t> spell(std::uint32_t first, const std::string& between,
                                     std::uint32_t second) {
    std::uint64_t run = 0;
    if (!between.empty()) {
      const auto known = run_numbers_.find(between);
      if (known == run_numbers_.end() && runs_.size() >> std::min(63 - 2 * row_bits_, 20U) != 0)
        return std::nullopt;
      run = known != run_numbers_.end() ? known->second : run_numbers_[between] = runs_.size();
      if (run == runs_.size()) runs_.push_back(between);
    }
    return spelled | (run << row_bits_ | first) << row_bits_ | second;
  }
  static std::uint64_t hashed(std::uint64_t hash) { return hash >> 1 | 1; }
  static bool is_spelled(std::uint64_t key) { return key >= spelled; }

  std::uint32_t first(std::uint64_t key) const { return second(key >> row_bits_); }
  std::uint32_t second(std::uint64_t key) const { return key & ((1U << row_bits_) - 1); }
  const std::string& between(std::uint64_t key) const {
    return runs_[(key - spelled) >> 2 * row_bits_];
  }

 private:
  static constexpr std::uint64_t spelled = std::uint64_t{1} << 63;

  unsigned row_bits_;
  std::vector<std::string> runs_{""};
  std::unordered_map<std::string, std::uint64_t> run_numbers_;
};

/// Returns how many different connectors it met.
std::size_t list_pairs(const CountShards& shards, const Vocabulary& frequent,
                       const Options& options, Supervisor& supervisor, PairKeys& keys,
                       PairCounts& pairs) {
  struct Word {
    std::uint64_t hash = 0;
    std::uint32_t row = no_row;
    std::uint32_t connector = no_row;
  };
  const std::vector<std::string_view> words(frequent.words.begin(), frequent.words.end());
  const WordIndex rows(words);
  const auto& connectors = options.connectors;
  std::set<std::uint32_t> met;
  const auto describe = [&](std::string_view word) {
    const auto connector =
        static_cast<std::uint32_t>(std::ranges::find(connectors, word) - connectors.begin());
    if (connector < connectors.size()) met.insert(connector);
    return Word{WordKey(word).hash, static_cast<std::uint32_t>(rows.find(word).value_or(no_row)),
                connector < connectors.size() ? connector : no_row};
  };

  Word first;  // its hash takes in the connectors after it
  bool has_first = false;
  std::string between;
  const auto visit = [&](const Word& word) {
    if (!has_first) {
      first = word;
      has_first = word.connector == no_row;
      return;
    }
    first.hash = WordKey::mix(first.hash, word.hash);
    if (word.connector != no_row) {
      if (between.size() > longest_token) first.row = no_row;
      if (first.row != no_row) between.append(connectors[word.connector]) += phrase_glue;
      return;
    }
    const bool are_frequent = first.row != no_row && word.row != no_row;
    const auto key = are_frequent ? keys.spell(first.row, between, word.row) : std::nullopt;
    pairs.add(key.value_or(PairKeys::hashed(first.hash)));
    first = word;
    between.clear();
  };
  scan_tokens(shards, supervisor, describe, visit, [&] {
    has_first = false;
    between.clear();
  });
  return met.size();
}

}  // namespace

bool is_connector(std::string_view word, const Options& options) {
  return std::ranges::find(options.connectors, word) != options.connectors.end();
}

std::vector<std::string> find_phrases(const CountShards& shards, const Options& options,
                                      Supervisor& supervisor) {
  const std::uint64_t least = options.phrase_min_count;
  const Vocabulary frequent = choose_vocabulary(
      shards,
      {.min_count = least, .count_memory = options.count_memory, .threads = options.threads},
      nullptr, supervisor);
  PairKeys keys(frequent.words.size());
  PairCounts pairs(options);
  const std::size_t connectors = list_pairs(shards, frequent, options, supervisor, keys, pairs);

  // word2phrase's last factor is known only at the end, but there are fewer pairs than tokens.
  const auto tokens = static_cast<double>(frequent.census.tokens);
  const auto passes = [&](std::uint64_t key, double count, double different) {
    const auto a = static_cast<double>(frequent.counts[keys.first(key)]);
    const auto b = static_cast<double>(frequent.counts[keys.second(key)]);
    const double score =
        options.phrase_score == PhraseScore::word2phrase
            ? (count - least) / (a * b) * different
            : std::log(count / tokens / (a / tokens * (b / tokens))) / -std::log(count / tokens);
    return score > options.phrase_threshold;
  };
  const std::uint64_t words = frequent.census.distinct_words - connectors;
  std::vector<std::pair<std::uint64_t, std::uint64_t>> hopeful;
  const std::uint64_t different_pairs =
      pairs.count(least, supervisor, [&](std::uint64_t key, std::uint64_t count) {
        if (PairKeys::is_spelled(key) && passes(key, count, words + tokens))
          hopeful.emplace_back(key, count);
      });

  std::vector<std::string> phrases;
  for (const auto& [key, count] : hopeful) {
    if (!passes(key, count, words + different_pairs)) continue;
    std::string& phrase = phrases.emplace_back(frequent.words[keys.first(key)]);
    phrase.append(1, phrase_glue)
        .append(keys.between(key))
        .append(frequent.words[keys.second(key)]);
    if (phrase.size() > longest_token) phrases.pop_back();
  }
  std::ranges::sort(phrases);
  phrases.erase(std::unique(phrases.begin(), phrases.end()), phrases.end());
  return phrases;
}

}  // namespace w2v
