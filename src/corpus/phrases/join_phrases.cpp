// Each pass reads the counted text, and counts it anew with its phrases joined.
#include <fmt/format.h>

#include <cstring>

#include "base/quoting.hpp"
#include "corpus/counter.hpp"
#include "corpus/phrases/find_phrases.hpp"
#include "corpus/phrases/scan.hpp"
#include "corpus/reading.hpp"
#include "model/phrases.hpp"

namespace w2v {
namespace {

/// Hands tokens that do not last to a Counter, in batches.
class TokenCopier {
 public:
  explicit TokenCopier(Counter& counter) : counter_(counter) {}

  /// It is padded, and empty for a line end.
  void add(std::string_view token) {
    // A copy of fixed size needs no call.
    token.size() <= token_padding ? std::memcpy(&bytes_[used_], token.data(), token_padding)
                                  : std::memcpy(&bytes_[used_], token.data(), token.size());
    tokens_[size_++] = {&bytes_[used_], token.size()};
    used_ += token.size();
    if (size_ == tokens_.size() || used_ > batch_bytes) flush();
  }

  void flush() {
    counter_.add(std::span(tokens_).first(std::exchange(size_, 0)));
    used_ = 0;
  }

 private:
  static constexpr std::size_t batch_bytes = 1 << 13;

  Counter& counter_;
  std::array<std::string_view, 256> tokens_;
  std::size_t size_ = 0;
  std::array<char, batch_bytes + longest_token + token_padding> bytes_{};
  std::size_t used_ = 0;
};

std::unique_ptr<CountShards> with_phrases(Reading& reading, std::span<const std::string> phrases) {
  const std::vector<std::string_view> views(phrases.begin(), phrases.end());
  const PhraseSet index(views);
  auto joined = std::make_unique<CountShards>(reading.plan);
  Counter counter(*joined, reading.plan);
  TokenCopier copier(counter);
  PhraseJoiner joiner(index);
  const auto emit = [&](std::string_view token) { copier.add(token); };
  struct Word {
    std::string_view text;
    bool is_connector;
  };
  scan_tokens(
      *reading.shards, reading.supervisor,
      [&](std::string_view word) {
        return Word{word, is_connector(word, reading.options)};
      },
      [&](const Word& word) { joiner.add(word.text, word.is_connector, emit); },
      [&] {
        joiner.end_line(emit);
        constexpr std::array<char, token_padding> padding{};
        emit({padding.data(), 0});
      });
  copier.flush();
  counter.end_segment();
  return joined;
}

}  // namespace

std::vector<std::vector<std::string>> join_phrases(Reading& reading) {
  std::vector<std::vector<std::string>> passes;
  if (reading.parent != nullptr) {
    for (const auto& known : reading.parent->model().data().phrases)
      passes.emplace_back(known.begin(), known.end());
  }
  const std::size_t inherited = passes.size();
  passes.resize(reading.options.phrases);
  for (std::size_t pass = 0; pass < passes.size(); ++pass) {
    if (pass >= inherited)
      passes[pass] = find_phrases(*reading.shards, reading.options, reading.supervisor);
    if (!passes[pass].empty()) reading.shards = with_phrases(reading, passes[pass]);
    const std::string topic = fmt::format("phrases {}", pass + 1);
    reading.diagnostics.add_remark(Level::info, topic, {},
                                   fmt::format("Pass {} for phrases {} {}{}", pass + 1,
                                               pass < inherited ? "took the model's" : "found",
                                               count_of(passes[pass].size(), "pair"),
                                               passes[pass].empty() && pass >= inherited
                                                   ? "; a lower --phrase-threshold finds more"
                                                   : ""));
  }
  return passes;
}

}  // namespace w2v
