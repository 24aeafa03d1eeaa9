// The arithmetic of similarity search. Each call picks the best SIMD target that this CPU has.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "kernels/common/ranking.hpp"

namespace w2v::cosine {

/// Row r starts at `data + r * stride`. No alignment or padding is needed.
struct Rows {
  const float* data;
  std::size_t count;
  std::size_t stride;
};

/// The most table rows in one call, and the distance between two queries' scores. The scores of a
/// thousand queries stay in the second-level cache.
inline constexpr std::size_t tile_rows = 128;

/// scores[q * tile_rows + r] = queries[q] . tile[r] / |tile[r]|, or 0 for a row that is zero or not
/// finite. Queries are unit vectors. A score does not depend on where its row and query stand.
void score_tile(Rows tile, Rows queries, std::size_t dim, float* scores);

/// The same in two steps, which is faster for many queries and rounds differently. `packed` is
/// aligned to 64 bytes, and has room for `tile_rows` rows.
void pack_tile(Rows tile, std::size_t dim, float* packed);
void score_packed(const float* packed, Rows queries, std::size_t dim, float* scores);

/// The first row from `row` on with a score above `least`, among one query's; or `tile_rows`.
std::size_t next_above(const float* scores, std::size_t row, float least);

inline float offset_score(const float* scores, Offset offset, std::size_t row) {
  return scores[offset.b * tile_rows + row] - scores[offset.a * tile_rows + row] +
         scores[offset.c * tile_rows + row];
}

/// best[i] = the largest `offset_score` of offsets[i], over all `tile_rows` rows.
void best_offset_scores(const float* scores, std::span<const Offset> offsets, float* best);

}  // namespace w2v::cosine
