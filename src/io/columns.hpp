// Some columns of a table, found by their names or numbers.
#pragma once

#include "io/table.hpp"

namespace w2v {

struct TableLayout {
  char separator = '\t';
  bool has_comments = false;
  std::size_t rows_above = 0;        ///< Titles and the header.
  Row header;                        ///< Empty if there is none.
  std::size_t width = 0;             ///< The most cells that a row may have.
  std::vector<std::size_t> columns;  ///< Those that are wanted, from 0.
};

/// The place of `name` in `header`: as it is spelled, or else in another letter case.
std::optional<std::size_t> column_named(const Row& header, std::string_view name);

/// Nothing unless one of the first rows has all of `names`.
std::optional<TableLayout> find_header(Lookahead& text, std::span<const std::string> names,
                                       bool has_comments = false);

/// The same, but `names` may all be numbers, from 1. Throws Unreadable, which lists the columns.
TableLayout find_columns(Lookahead& text, std::span<const std::string> names,
                         const std::string& file, bool has_comments = false);

class ColumnReader {
 public:
  /// Throws if two columns have a wanted name.
  ColumnReader(Lookahead& text, TableLayout layout, const std::string& file);

  /// Moves to the next row of data. The header may come again, as where files were joined.
  bool next();
  /// The cell in the `wanted`th of the wanted columns.
  std::string_view operator[](std::size_t wanted) const { return table_[layout_.columns[wanted]]; }
  const TableReader& table() const { return table_; }

 private:
  TableLayout layout_;
  TableReader table_;
};

}  // namespace w2v
