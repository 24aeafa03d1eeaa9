// Which columns of a sheet hold the words and the rating.
#pragma once

#include "io/source.hpp"
#include "query/sheet.hpp"

namespace w2v {

struct Columns {
  /// Two words and a rating, or four words. They count from 0.
  std::vector<std::size_t> used;
  std::optional<std::size_t> section;  ///< Of an analogy.
  std::size_t first_row = 0;           ///< After any titles and header.
};

/// `wanted` are the user's choice: numbers from 1, or names in the header. Without them it follows
/// the header, and then what the columns hold. Throws where that leaves a doubt.
Columns find_columns(const Source& source, const Sheet& sheet, std::span<const std::string> wanted);

}  // namespace w2v
