// Rows of cells from a stream: CSV and its kin, as spreadsheets and scripts write them.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "io/byte_stream.hpp"

namespace w2v {

/// In bytes: a row of a table, a line of JSON Lines, or a page of a wiki.
constexpr std::size_t longest_record = 64 << 20;

/// In the order in which they are tried. A space stands for any run of spaces and tabs.
constexpr std::string_view table_separators = "\t,;| ";

class TableReader {
 public:
  using Cells = std::span<const std::string_view>;

  /// With `has_comments`, a line that starts with "# " or "% " is left out. `name` is for errors.
  TableReader(Lookahead& text, char separator, std::string name, bool has_comments = false)
      : text_(text), separator_(separator), name_(std::move(name)), has_comments_(has_comments) {}

  /// Moves to the next row that has anything in it.
  bool next();
  /// Without their quotes or the white space around them. They last until `next`.
  Cells cells() const { return cells_; }
  /// Empty past the row's end.
  std::string_view operator[](std::size_t column) const {
    return column < cells_.size() ? cells_[column] : "";
  }
  /// Where the row starts, from 1.
  std::uint64_t line() const { return line_; }
  /// How many it takes up.
  std::uint64_t lines() const { return row_lines_; }

  /// Throws an Error: "NAME: line N `what`".
  [[noreturn]] void fail(std::string_view what) const;

 private:
  std::optional<std::size_t> split_row(std::string_view text, bool is_all);
  void undouble_quotes();

  Lookahead& text_;
  char separator_;
  std::string name_;
  bool has_comments_;
  std::vector<std::string_view> cells_;
  std::vector<std::size_t> with_doubled_quotes_;
  std::string undoubled_;
  std::size_t row_size_ = 0;
  std::uint64_t line_ = 1;
  std::uint64_t row_lines_ = 0;
};

using Row = std::vector<std::string>;

/// The size of a row without the empty cells at its end, with which spreadsheets pad it.
template <class Cells>
std::size_t filled_cells(const Cells& row) {
  std::size_t size = row.size();
  while (size > 0 && row[size - 1].empty()) --size;
  return size;
}

/// The first rows of `text`, which stay to be read.
std::vector<Row> sample_rows(Lookahead& text, char separator, bool has_comments = false);

}  // namespace w2v
