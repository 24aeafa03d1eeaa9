#include "query/lookup.hpp"

#include <algorithm>
#include <utility>

#include "base/quoting.hpp"
#include "base/spelling.hpp"
#include "model/model_data.hpp"
#include "text/words.hpp"
#include "w2v/error.hpp"

namespace w2v {
namespace {

/// As in "bank_NOUN", "bank|NOUN" and "/c/en/bank".
bool is_tagged(std::u32string_view key, std::u32string_view word) {
  constexpr std::u32string_view marks = U"_|/:#";
  if (key.size() <= word.size() + 1) return false;
  return (key.starts_with(word) && marks.find(key[word.size()]) != marks.npos) ||
         (key.ends_with(word) && marks.find(key[key.size() - word.size() - 1], 1) != marks.npos);
}

}  // namespace

std::vector<std::string_view> closest_spellings(const Model& model, std::string_view typed,
                                                std::size_t count) {
  const std::u32string wanted = code_points(case_folded(typed));
  const std::size_t most_edits = std::min<std::size_t>(3, (wanted.size() + 1) / 3);
  std::vector<std::pair<std::size_t, std::size_t>> close;  // twice the edits, row
  for (const std::uint32_t row : commonest_rows(model.data(), model.size())) {
    const std::u32string word = code_points(case_folded(model.word(row)));
    if (is_tagged(word, wanted)) {
      close.emplace_back(1, row);
      continue;
    }
    if (word.size() > wanted.size() + most_edits || wanted.size() > word.size() + most_edits) {
      continue;
    }
    const std::size_t edits = edit_distance(wanted, word);
    if (edits <= most_edits) close.emplace_back(2 * edits, row);
  }
  std::ranges::stable_sort(close, {}, [](const auto& entry) { return entry.first; });
  std::vector<std::string_view> spellings(std::min(count, close.size()));
  for (std::size_t i = 0; i < spellings.size(); ++i) spellings[i] = model.word(close[i].second);
  return spellings;
}

std::size_t Model::row(std::string_view word) const {
  if (const auto found = find(word)) return *found;
  std::string message = "the model has no word " + in_quotes(word);
  const std::vector<std::string_view> spellings = closest_spellings(*this, word);
  for (std::size_t i = 0; i < spellings.size(); ++i) {
    message += i == 0 ? "; did you mean " : i + 1 < spellings.size() ? ", " : " or ";
    message += in_quotes(spellings[i]);
  }
  throw UnknownWord(message + (spellings.empty() ? ", and none is spelled like it" : "?"));
}

}  // namespace w2v
