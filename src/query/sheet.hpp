// A file of questions as rows of cells, however it was saved.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/lines.hpp"

namespace w2v {

using Cells = std::vector<std::string>;

/// The separator ' ' stands for any run of white space. Cells may be in CSV's quotes.
Cells split_cells(std::string_view text, char separator);

/// It may have a decimal comma.
std::optional<double> parse_rating(std::string cell);

struct Sheet {
  struct Row {
    Line line;
    Cells cells;

    /// Empty past the end.
    std::string_view operator[](std::size_t column) const {
      return column < cells.size() ? std::string_view(cells[column]) : "";
    }
  };

  /// `lines` are those of `text`. Rows with nothing in them are left out.
  Sheet(std::string_view text, std::span<const Line> lines);

  char separator;
  std::size_t width;  ///< The commonest number of cells.
  std::vector<Row> rows;
};

}  // namespace w2v
