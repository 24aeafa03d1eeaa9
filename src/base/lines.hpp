// Text files as people save them: any line ending, a byte-order mark, blank lines, stray spaces.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

namespace w2v {

/// Only ASCII white space parts fields: published vectors have words with no-break spaces.
inline bool is_blank(char c) {
  return c == ' ' || (c >= '\t' && c <= '\r');
}

inline bool is_digits(std::string_view field) {
  return field.find_first_not_of("0123456789") == std::string_view::npos;
}

std::string_view trimmed(std::string_view text);

/// Removes the last field from `text`, which has no white space at its ends, and returns it.
std::string_view pop_field(std::string_view& text);

/// The whole field as a number, in any locale. It may be infinite or NaN.
std::optional<float> parse_float(std::string_view field);

struct Line {
  std::size_t number = 0;  ///< From 1, counting blank lines too.
  std::string_view text;   ///< Trimmed, and never empty.
};

/// The first `most` lines that are not blank.
std::vector<Line> lines_of(std::string_view text, std::size_t most = SIZE_MAX);

}  // namespace w2v
