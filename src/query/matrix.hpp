// Taking rows of a table.
#pragma once

#include <algorithm>
#include <vector>

#include "model/vector_math.hpp"
#include "w2v/model.hpp"

namespace w2v {

/// At most `count` rows, from `first` on.
inline MatrixView rows_from(MatrixView table, std::size_t first, std::size_t count) {
  return {table.data + first * table.stride, std::min(count, table.rows - first), table.dim,
          table.stride};
}

/// Copies of these rows, one after another.
inline std::vector<float> gather_rows(MatrixView table, std::span<const std::uint32_t> rows) {
  std::vector<float> copies;
  for (const std::uint32_t r : rows) {
    copies.insert(copies.end(), table.row(r).begin(), table.row(r).end());
  }
  return copies;
}

/// Copies of length 1, one after another. A row that is not finite counts as zero.
inline std::vector<float> unit_rows(MatrixView table) {
  std::vector<float> units(table.rows * table.dim);
  for (std::size_t r = 0; r < table.rows; ++r) {
    if (!all_finite(table.row(r))) continue;
    to_unit_length(table.row(r), std::span(units).subspan(r * table.dim, table.dim));
  }
  return units;
}

}  // namespace w2v
