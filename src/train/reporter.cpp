#include "train/reporter.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "corpus/corpus_data.hpp"

namespace w2v {
namespace {

constexpr std::size_t neighbours_shown = 8;

void show_first_tokens(const Corpus& corpus, std::uint32_t window, Observer& observer) {
  std::array<std::uint32_t, EncodedCorpus::block_capacity> entries{};
  const std::size_t size = std::min<std::size_t>(corpus.data().encoded->read({}, entries), 10);
  const auto length = static_cast<std::uint32_t>(
      std::find(entries.begin(), entries.begin() + size, EncodedCorpus::line_end) -
      entries.begin());
  std::string tokens;
  std::string pairs;
  for (std::uint32_t i = 0, shown = 0; i < length; ++i) {
    tokens += fmt::format(" {} ({})", corpus.word(entries[i]), entries[i]);
    for (std::uint32_t j = i - std::min(i, window); j < length && j <= i + window; ++j) {
      if (j == i || shown == 12) continue;
      pairs += fmt::format("{} {} -> {}", shown++ > 0 ? "," : "", corpus.word(entries[j]),
                           corpus.word(entries[i]));
    }
  }
  observer.message(Level::detail, "First tokens (ids):" + tokens);
  observer.message(Level::detail, "First pairs, before subsampling (context -> centre):" + pairs);
}

}  // namespace

void describe_job(const Corpus& corpus, const Job& job, const Options& options,
                  Observer& observer) {
  // Natural text keeps about half of its tokens at the default setting.
  const double kept = job.subsampling.kept_tokens / static_cast<double>(corpus.kept_tokens());
  if (kept < 1.0 / 3) {
    observer.message(
        Level::warning,
        fmt::format("--sample {} discards {:.0f}% of this corpus, whose words are all frequent. "
                    "For item sequences and small vocabularies, use --sample 0 or a larger value",
                    options.sample, 100 * (1 - kept)));
  }
  show_first_tokens(corpus, options.window, observer);
}

WatchList::WatchList(const Corpus& corpus, const Options& options, Observer& observer)
    : corpus_(corpus) {
  const std::vector<std::string>& words = corpus.data().words;
  for (const std::string& word : options.watch) {
    const auto found = std::find(words.begin(), words.end(), word);
    if (found != words.end()) {
      rows_.push_back(found - words.begin());
    } else {
      observer.message(Level::warning, fmt::format("--watch: '{}' is not in the vocabulary", word));
    }
  }
  if (options.watch.empty()) {
    // Spread over the top few hundred: the very commonest words have the dullest neighbours.
    const std::size_t count = std::min<std::size_t>(words.size(), 16);
    const std::size_t gap = std::min<std::size_t>(words.size() / count, 40);
    for (std::size_t i = 0; i < count; ++i) rows_.push_back(i * gap + gap / 2);
  }
}

std::vector<Report::Watched> WatchList::neighbours(Backend& backend) const {
  std::vector<Report::Watched> watched;
  if (rows_.empty()) return watched;
  const auto matches = backend.nearest(rows_, neighbours_shown + 1);
  for (std::size_t i = 0; i < rows_.size(); ++i) {
    auto& [word, nearest] = watched.emplace_back();
    word = corpus_.word(rows_[i]);
    for (const Match& match : matches[i]) {
      if (match.row == rows_[i] || nearest.size() == neighbours_shown) continue;
      nearest.push_back({std::string(corpus_.word(match.row)), match.cosine});
    }
  }
  return watched;
}

}  // namespace w2v
