// A matrix product for many queries. Lanes run across a tile's rows, so a score needs no reduction.
// The tile is copied in strips of 16 rows, each dimension after the last, and a strip stays in the
// first-level cache while the queries pass it six at a time.
#include <algorithm>
#include <cmath>

#include "kernels/cpu/cosine.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/cosine_packed.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/cpu/simd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace w2v::cpu::HWY_NAMESPACE {

using cosine::Rows;
using cosine::tile_rows;

constexpr std::size_t strip_rows = 16;

constexpr std::size_t packed_at(std::size_t row, std::size_t dim) {
  return row / strip_rows * strip_rows * dim + row % strip_rows;
}

/// In double, where no square overflows or vanishes. 0 for a row that is zero or not finite.
HWY_INLINE double inverse_length(const float* row, std::size_t dim) {
  double squares[8] = {};
  std::size_t d = 0;
  for (; d + 8 <= dim; d += 8) {
    W2V_UNROLL for (std::size_t i = 0; i < 8; ++i) squares[i] += double{row[d + i]} * row[d + i];
  }
  double square = 0;
  for (; d < dim; ++d) square += double{row[d]} * row[d];
  for (const double part : squares) square += part;
  return square > 0 && std::isfinite(square) ? 1 / std::sqrt(square) : 0;
}

void pack_rows(Rows tile, std::size_t dim, float* packed) {
  for (std::size_t r = 0; r < tile_rows; ++r) {
    const float* const row = tile.data + std::min(r, tile.count - 1) * tile.stride;
    const double scale = r < tile.count ? inverse_length(row, dim) : 0;
    float* const to = packed + packed_at(r, dim);
    for (std::size_t d = 0; d < dim; ++d) {
      to[d * strip_rows] = scale > 0 ? static_cast<float>(row[d] * scale) : 0;
    }
  }
}

void multiply_packed(const float* packed, Rows queries, std::size_t dim, float* scores) {
  constexpr std::size_t together = 6;
  constexpr std::size_t vectors = has_32_registers ? 4 : 2;
  for (std::size_t first_row = 0; first_row < tile_rows; first_row += vectors * lanes) {
    for (std::size_t first = 0; first < queries.count; first += together) {
      const float* from[together];  // past the end, the last query stands in
      Vector sums[together][vectors];
      W2V_UNROLL for (std::size_t q = 0; q < together; ++q) {
        from[q] = queries.data + std::min(first + q, queries.count - 1) * queries.stride;
        W2V_UNROLL for (Vector& sum : sums[q]) sum = hn::Zero(floats);
      }
      const float* strip = packed + packed_at(first_row, dim);
      std::size_t d = 0;
      do {
        Vector rows[vectors];
        W2V_UNROLL for (std::size_t v = 0; v < vectors; ++v) {
          rows[v] = load_once(strip + packed_at(v * lanes, dim));
        }
        W2V_UNROLL for (std::size_t q = 0; q < together; ++q) {
          const Vector factor = splat(from[q][d]);
          W2V_UNROLL for (std::size_t v = 0; v < vectors; ++v) {
            sums[q][v] = hn::MulAdd(factor, rows[v], sums[q][v]);
          }
        }
        strip += strip_rows;
      } while (++d < dim);
      W2V_UNROLL for (std::size_t q = 0; q < together; ++q) {
        float* const to = scores + std::min(first + q, queries.count - 1) * tile_rows + first_row;
        W2V_UNROLL for (std::size_t v = 0; v < vectors; ++v) {
          hn::StoreU(sums[q][v], floats, to + v * lanes);
        }
      }
    }
  }
}

std::size_t find_above(const float* scores, std::size_t row, float least) {
  for (; row < tile_rows; row += lanes - row % lanes) {
    const std::size_t start = row - row % lanes;
    const auto above = hn::Gt(hn::LoadU(floats, scores + start), splat(least));
    if (hn::AllFalse(floats, above)) continue;
    const auto lane = hn::FindFirstTrue(floats, hn::AndNot(hn::FirstN(floats, row - start), above));
    if (lane >= 0) return start + lane;
  }
  return tile_rows;
}

}  // namespace w2v::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace w2v::cpu {

HWY_EXPORT(pack_rows);
HWY_EXPORT(multiply_packed);
HWY_EXPORT(find_above);

}  // namespace w2v::cpu

namespace w2v::cosine {

using namespace cpu;  // where the dispatch tables are

void pack_tile(Rows tile, std::size_t dim, float* packed) {
  HWY_DYNAMIC_DISPATCH(pack_rows)(tile, dim, packed);
}

void score_packed(const float* packed, Rows queries, std::size_t dim, float* scores) {
  HWY_DYNAMIC_DISPATCH(multiply_packed)(packed, queries, dim, scores);
}

std::size_t next_above(const float* scores, std::size_t row, float least) {
  return HWY_DYNAMIC_DISPATCH(find_above)(scores, row, least);
}

}  // namespace w2v::cosine
#endif
