#include "backends/cpu/shared_rows.hpp"

#include <algorithm>
#include <bit>

namespace w2v {
namespace {

constexpr std::size_t line_floats = row_stride(1);

template <bool ToWrite>
void prefetch_row(const float* row, std::size_t stride) {
  for (std::size_t d = 0; d < stride; d += line_floats) __builtin_prefetch(row + d, ToWrite);
}

void add_changes(std::span<const float* const> copies, float share, std::span<float> row) {
  for (std::size_t d = 0; d < row.size(); d += line_floats) {
    std::array<float, line_floats> original;
    std::array<float, line_floats> sum{};
    std::copy_n(&row[d], line_floats, original.begin());
    for (const float* const copy : copies) {
      __builtin_prefetch(copy + d + 2 * row.size());  // a lane's copies are needed in their order
      for (std::size_t i = 0; i < line_floats; ++i) sum[i] += copy[d + i] - original[i];
    }
    for (std::size_t i = 0; i < line_floats; ++i) row[d + i] = original[i] + share * sum[i];
  }
}

}  // namespace

void RowSet::become_shared(std::span<const RowSet> sets) {
  clear();
  std::vector<std::uint64_t> seen(bits_.size());
  for (const RowSet& set : sets) {
    for (std::size_t i = 0; i < seen.size(); ++i) {
      bits_[i] |= seen[i] & set.bits_[i];
      seen[i] |= set.bits_[i];
    }
  }
}

void RowSet::list_common(const RowSet& other, std::size_t first, std::size_t gap,
                         std::vector<std::uint32_t>& rows) const {
  for (std::size_t i = first; i < bits_.size(); i += gap) {
    for (std::uint64_t both = bits_[i] & other.bits_[i]; both != 0; both &= both - 1) {
      rows.push_back(64 * i + std::countr_zero(both));
    }
  }
}

cpu::ThreadTable RowCopies::take(RacyTable table, const RowSet& used, const RowSet& shared,
                                 std::span<std::uint32_t> places) {
  rows_.assign(1, end_of_part);
  for (unsigned part = 0; part < parts; ++part) {
    starts_[part] = rows_.size();
    used.list_common(shared, part, parts, rows_);
    rows_.push_back(end_of_part);
  }
  constexpr std::size_t ahead = 4;
  if (const std::size_t floats = (rows_.size() + ahead) * table.stride; copies_.size() < floats) {
    copies_ = Buffer<float>(floats + floats / 4);
  }

  const RacyTable own{copies_.data(), table.stride};
  for (std::uint32_t i = 0; i < rows_.size(); ++i) {
    if (i + ahead < rows_.size() && rows_[i + ahead] != end_of_part) {
      prefetch_row<false>(table.row(rows_[i + ahead]), table.stride);
      prefetch_row<true>(own.row(i + ahead), table.stride);
    }
    if (rows_[i] == end_of_part) continue;
    std::copy_n(table.row(rows_[i]), table.stride, own.row(i));
    places[rows_[i]] = i;
  }
  return {table, own.data, 0, places.data()};
}

void RowCopies::leave(std::span<std::uint32_t> places) const {
  for (const std::uint32_t row : rows_) {
    if (row != end_of_part) places[row] = 0;
  }
}

void RowCopies::merge(std::span<const RowCopies> lanes, unsigned part, RacyTable table,
                      std::span<const float> shares) {
  std::array<std::uint32_t, most_lanes> places{};
  std::uint32_t row = end_of_part;
  for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
    places[lane] = lanes[lane].starts_[part];
    row = std::min(row, lanes[lane].rows_[places[lane]]);
  }
  while (row != end_of_part) {
    std::array<const float*, most_lanes> copies;
    std::size_t count = 0;
    std::uint32_t next_row = end_of_part;
    for (std::size_t lane = 0; lane < lanes.size();
         ++lane) {  // no branch: it could not be predicted
      const RowCopies& own = lanes[lane];
      const std::uint32_t has_row = own.rows_[places[lane]] == row ? 1 : 0;
      copies[count] = own.copies_.data() + std::size_t{places[lane]} * table.stride;
      count += has_row;
      places[lane] += has_row;
      next_row = std::min(next_row, own.rows_[places[lane]]);
    }
    if (next_row != end_of_part) prefetch_row<true>(table.row(next_row), table.stride);
    add_changes(std::span(copies).first(count), shares[row], {table.row(row), table.stride});
    row = next_row;
  }
}

}  // namespace w2v
