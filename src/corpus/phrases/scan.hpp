// Going over a counted text again, token by token, without its files.
#pragma once

#include <array>
#include <map>

#include "corpus/count_shards.hpp"
#include "corpus/packed_ids.hpp"
#include "corpus/supervisor.hpp"

namespace w2v {

/// Calls `visit` with what `describe` made of each token's word, in the order of the text, and
/// `end_line` after each line. Words are described once for each segment. They are padded, and last
/// as long as their descriptions.
template <class Describe, class Visit, class EndLine>
void scan_tokens(const CountShards& shards, Supervisor& supervisor, Describe describe, Visit visit,
                 EndLine end_line) {
  using Word = std::invoke_result_t<Describe, std::string_view>;
  struct OpenSegment {
    std::string text;
    std::vector<Word> words;
    std::size_t passages_left;
  };
  std::map<const Segment*, OpenSegment> open;  // about one for each thread that counted
  std::vector<packed::Unit> units;
  for (const auto& [segment, passage] : shards.passages_in_order()) {
    supervisor.tick();
    const auto [entry, is_new] = open.try_emplace(segment);
    OpenSegment& own = entry->second;
    if (is_new) {
      std::size_t bytes = token_padding;
      for (const Extent& extent : segment->records) bytes += extent.size;
      own.text.resize(bytes - segment->words * sizeof(WordRecord));
      own.words.resize(segment->words);
      own.passages_left = segment->passages.size();
      char* end = own.text.data();
      for (const Extent& extent : segment->records) {
        shards.visit_records(extent, [&](WordRecord record, std::string_view word) {
          own.words[record.id] = describe({end, word.copy(end, word.size())});
          end += word.size();
        });
      }
    }

    if (passage->after_line_end) end_line();
    units.resize(passage->ids.size / sizeof(packed::Unit));
    shards.ids.read(passage->ids.offset, std::span(units));
    // In batches, so that the cache misses of rare words overlap.
    std::array<const Word*, 128> batch;
    for (const packed::Unit* in = units.data(), *end = in + units.size(); in < end;) {
      std::size_t size = 0;
      for (; size < batch.size() && in < end; ++size) {
        const std::uint32_t id = packed::read(in);
        __builtin_prefetch(batch[size] = id < own.words.size() ? &own.words[id] : nullptr);
      }
      const std::span words(batch.data(), size);
      if constexpr (requires(Word word) { word.text; }) {
        for (const Word* word : words) {
          if (word != nullptr) __builtin_prefetch(word->text.data());
        }
      }
      for (const Word* word : words) word != nullptr ? visit(*word) : end_line();
    }
    if (--own.passages_left == 0) open.erase(entry);
  }
  end_line();
}

}  // namespace w2v
