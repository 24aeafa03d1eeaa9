// The rows of one table that several lanes of a round use, and how each lane's changes reach them.
#pragma once

#include <array>
#include <vector>

#include "base/buffer.hpp"
#include "kernels/cpu/skipgram.hpp"

namespace w2v {

constexpr unsigned most_lanes = 16;

/// A bit for each row.
class RowSet {
 public:
  explicit RowSet(std::size_t rows) : bits_((rows + 63) / 64) {}

  void clear() { std::fill(bits_.begin(), bits_.end(), 0); }
  void add(std::uint32_t row) { bits_[row / 64] |= std::uint64_t{1} << row % 64; }
  /// Becomes the rows that are in two or more of `sets`.
  void become_shared(std::span<const RowSet> sets);
  /// Appends the rows that `other` has too, among those of every `gap`-th 64 from `first` on.
  void list_common(const RowSet& other, std::size_t first, std::size_t gap,
                   std::vector<std::uint32_t>& rows) const;

 private:
  std::vector<std::uint64_t> bits_;
};

/// One lane's copies of the shared rows that it uses. They are dealt into parts, which can be
/// merged at once.
class RowCopies {
 public:
  static constexpr unsigned parts = 16;

  /// Takes them, and returns the table as the lane sees it. `places` has a zero for each row.
  cpu::ThreadTable take(RacyTable table, const RowSet& used, const RowSet& shared,
                        std::span<std::uint32_t> places);
  /// Makes `places` all zeros again.
  void leave(std::span<std::uint32_t> places) const;

  /// Adds to each row of one part its share of the changes in its copies, in the order of `lanes`.
  static void merge(std::span<const RowCopies> lanes, unsigned part, RacyTable table,
                    std::span<const float> shares);

 private:
  static constexpr std::uint32_t end_of_part = 0xffff'ffff;

  /// Each part's are in order, and lie between two of `end_of_part`.
  std::vector<std::uint32_t> rows_;
  std::array<std::uint32_t, parts> starts_{};
  Buffer<float> copies_;  // one for each of `rows_`
};

}  // namespace w2v
