// "V D\n", then for each row a word, a space and D floats. A newline after a row is optional.
#include <algorithm>
#include <charconv>
#include <cstring>

#include "base/quoting.hpp"
#include "base/units.hpp"
#include "model/formats/readers.hpp"

namespace w2v {

std::optional<Word2vecHeader> parse_word2vec_header(std::string_view line) {
  const auto parse = [](std::string_view field, std::size_t& number) {
    const char* end = field.data() + field.size();
    const auto result = std::from_chars(field.data(), end, number);
    return result.ec == std::errc() && result.ptr == end;
  };
  Word2vecHeader header;
  if (parse(pop_field(line), header.dim) && parse(line, header.rows)) return header;
  return std::nullopt;
}

Word2vecHeader read_word2vec_header(const Source& source, std::span<const Line> lines) {
  if (lines.empty()) source.fail("it has no vectors");
  const auto header = parse_word2vec_header(lines[0].text);
  if (!header) {
    source.fail("line {} is {}, not word2vec's header of rows and dimensions; check --input-format",
                lines[0].number, in_quotes(lines[0].text));
  }
  if (header->rows == 0 || header->dim == 0) {
    source.fail("it has no vectors: its header is {}", in_quotes(lines[0].text));
  }
  return *header;
}

FileTable read_word2vec_binary(const Source& source) {
  const std::string_view bytes = source.bytes;
  const std::size_t header_end = std::min(bytes.find('\n'), bytes.size());
  const Word2vecHeader header = read_word2vec_header(source, lines_of(bytes.substr(0, header_end)));

  // Find every row before allocating, so that the header is never taken on trust.
  std::vector<std::string_view> words;
  std::size_t at = header_end;
  const auto skip_blanks = [&] {
    while (at < bytes.size() && is_blank(bytes[at])) ++at;
  };
  for (skip_blanks(); words.size() < header.rows; skip_blanks()) {
    const std::size_t space = bytes.find(' ', at);
    if (space == std::string_view::npos ||
        (bytes.size() - space - 1) / sizeof(float) < header.dim) {
      source.damaged("its header says {} rows of {} numbers, but it ends in row {}, at byte {}",
                     format_count(header.rows), header.dim, format_count(words.size() + 1),
                     format_count(bytes.size()));
    }
    const std::string_view word = bytes.substr(at, space - at);
    if (word.find_first_of({"\0\n", 2}) != std::string_view::npos) {
      source.fail(
          "row {}, at byte {}, does not start with a word; the file is damaged, or its rows are "
          "not {} 32-bit floats",
          format_count(words.size() + 1), format_count(at), header.dim);
    }
    words.push_back(word);
    at = space + 1 + header.dim * sizeof(float);
  }
  if (at < bytes.size()) {
    source.fail(
        "it goes on at byte {}, after the {} rows that its header gives; the header is wrong, or a "
        "word has a space in it",
        format_count(at), format_count(header.rows));
  }

  FileTable table = FileTable::allocate(header.rows, header.dim);
  for (std::size_t row = 0; row < header.rows; ++row) {
    std::memcpy(&table.values[row * header.dim], words[row].data() + words[row].size() + 1,
                header.dim * sizeof(float));
  }
  table.words = std::move(words);
  return table;
}

}  // namespace w2v
