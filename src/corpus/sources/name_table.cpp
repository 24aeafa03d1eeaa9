#include "corpus/sources/name_table.hpp"

#include <fmt/format.h>

#include "base/units.hpp"
#include "corpus/packed_ids.hpp"
#include "text/words.hpp"

namespace w2v {

bool is_missing(std::string_view cell) {
  constexpr std::array<std::string_view, 9> spellings{"",    "NULL", "null", "NaN", "NaT",
                                                      "\\N", "N/A",  "#N/A", "<NA>"};
  return cell.size() <= 4 && std::ranges::find(spellings, cell) != spellings.end();
}

std::optional<std::uint32_t> NameTable::add(std::string_view name, std::uint64_t line) {
  std::string normal;
  if (name.size() <= longest_raw_token && !is_ascii(name)) {
    if (stats_.invalid_bytes == 0) first_invalid_line_ = line;
    normal = normalize_token(name, stats_);
    if (reading_.options.unicode == Unicode::nfkc) normal = compatible(normal);
    name = normal;
  }
  if (name.size() > longest_token) {
    ++stats_.overlong_tokens;
    return std::nullopt;
  }
  if (size() + 1 >= packed::id_limit) {
    throw Error(fmt::format("{} has over {} different names, which is more than a model can hold",
                            reading_.source.subject, format_count(size())));
  }
  ++stats_.tokens;
  std::array<char, longest_token + token_padding> padded;
  std::fill_n(std::ranges::copy(name, padded.begin()).out, token_padding, ' ');
  return table_.add(WordKey({padded.data(), name.size()}));
}

void NameTable::end_document(const Document& document) {
  DocumentAccount account{document};
  reading_.diagnostics.add_chunk(account, {.last = true, .line = first_invalid_line_},
                                 document.place, std::exchange(stats_, {}));
}

}  // namespace w2v
