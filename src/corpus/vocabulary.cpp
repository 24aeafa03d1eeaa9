#include "corpus/vocabulary.hpp"

#include <fmt/format.h>

#include <atomic>

#include "base/units.hpp"
#include "corpus/packed_ids.hpp"
#include "corpus/word_table.hpp"
#include "w2v/error.hpp"

namespace w2v {
namespace {

constexpr std::string_view unk_word = "UNK";

bool ends_in_punctuation(std::string_view word) {
  const std::size_t last = word.find_last_not_of(",.;:!?\")");
  return last < word.size() - 1 && word[last] >= 'a' && word[last] <= 'z';
}

/// Collects the words that may yet be kept. It holds twice `max_vocab` of them at most.
class Shortlist {
 public:
  explicit Shortlist(const Options& options)
      : options_(options),
        places_(options.max_vocab > 0 ? options.max_vocab - options.unk : UINT64_MAX) {}

  /// The table's counts must be final. Threads may call it at once.
  void add(const WordTable& table) {
    const std::lock_guard lock(mutex_);
    census_.distinct_words += table.size();
    for (std::uint32_t id = 0; id < table.size(); ++id) {
      const std::string_view word = table.word(id);
      const std::uint64_t count = table.count(id);
      census_.tokens += count;
      if (ends_in_punctuation(word)) census_.punctuated_tokens += count;
      if (options_.unk && word == unk_word) continue;
      census_.highest_count = std::max(census_.highest_count, count);
      if (count < options_.min_count) continue;
      candidates_.push_back({count, std::string(word)});
      if (candidates_.size() / 2 >= places_) drop_surplus();
    }
    if (std::min(candidates_.size(), places_) >= packed::id_limit) {
      throw Error(
          fmt::format("the vocabulary has over {} words; raise --min-count or give "
                      "--max-vocab",
                      format_count(packed::id_limit - 1)));
    }
  }

  Vocabulary finish() {
    drop_surplus();
    std::sort(candidates_.begin(), candidates_.end());
    Vocabulary vocabulary{.census = census_};
    vocabulary.words.reserve(candidates_.size() + 1);
    vocabulary.counts.reserve(candidates_.size() + 1);
    if (options_.unk && !candidates_.empty()) {
      std::uint64_t others = census_.tokens;
      for (const Candidate& candidate : candidates_) others -= candidate.count;
      vocabulary.words.emplace_back(unk_word);
      vocabulary.counts.push_back(others);
    }
    for (Candidate& candidate : candidates_) {
      vocabulary.words.push_back(std::move(candidate.word));
      vocabulary.counts.push_back(candidate.count);
    }
    return vocabulary;
  }

 private:
  struct Candidate {
    std::uint64_t count;
    std::string word;

    bool operator<(const Candidate& other) const {
      return count != other.count ? count > other.count : word < other.word;
    }
  };

  void drop_surplus() {
    if (candidates_.size() <= places_) return;
    std::nth_element(candidates_.begin(), candidates_.begin() + places_, candidates_.end());
    candidates_.resize(places_);
  }

  const Options& options_;
  std::uint64_t places_;
  std::mutex mutex_;
  std::vector<Candidate> candidates_;
  Census census_;
};

/// Sums one partition over all segments.
struct PartitionSum {
  const CountShards& shards;
  unsigned partition;
  std::uint64_t table_bytes;
  Shortlist& shortlist;
  const std::stop_token& stop;

  /// Takes the words whose hash starts with the `bits` bits of `prefix`. If they are too many for
  /// the memory, it takes each half of them in turn.
  void run(std::uint64_t prefix, unsigned bits) const {
    if (try_in_memory(prefix, bits)) return;
    run(2 * prefix, bits + 1);
    run(2 * prefix + 1, bits + 1);
  }

  bool try_in_memory(std::uint64_t prefix, unsigned bits) const {
    WordTable table;
    for (const Segment& segment : shards.segments) {
      throw_if_stopped(stop);
      shards.visit_records(segment.records[partition],
                           [&](WordRecord record, std::string_view word) {
                             const WordKey key(word);
                             if (key.hash >> (64 - bits) == prefix) table.add(key, record.count);
                           });
      if (table.peak_bytes() > table_bytes && bits < 64) return false;
    }
    shortlist.add(table);
    return true;
  }
};

}  // namespace

Vocabulary choose_vocabulary(const CountShards& shards, const Options& options,
                             Supervisor& supervisor) {
  const MemoryPlan plan(options);
  Shortlist shortlist(options);
  std::atomic<unsigned> next = 0;
  supervisor.run(std::min(plan.threads, Segment::partitions), [&](const std::stop_token& stop) {
    for (unsigned p = next++; p < Segment::partitions; p = next++) {
      PartitionSum{shards, p, plan.table_bytes, shortlist, stop}.run(p, Segment::partition_bits);
    }
  });
  return shortlist.finish();
}

}  // namespace w2v
