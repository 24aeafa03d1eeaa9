// Keeping the best rows for each question on the device, a tile of dot products at a time.
#pragma once

#include "kernels/common/ranking.hpp"

namespace w2v::cuda {

/// Where a question has too few rows.
constexpr std::uint32_t no_match = 0xffff'ffff;

/// All of these point to device memory.
struct RankingTile {
  const float* rows;
  std::uint32_t first_row;  ///< Of the table. The first tile starts the rankings afresh.
  std::uint32_t row_count;
  std::uint32_t dim;
  std::uint32_t stride;
  /// Each of length 1. `multiply_queries` takes them as queries[dimension * query_count + query].
  const float* queries;
  float* dots;  ///< dots[row * query_count + query]
  std::uint32_t query_count;
  float* inverse_norms;  ///< Room for `row_count`.

  /// For analogies, and otherwise null: then each query is a question.
  const Offset* offsets;
  const std::uint32_t* word_of_row;  ///< The query that each row spells, if any.
};

/// A question's rows are dealt to `slices` threads. Each keeps its `k` best, in no order, from
/// `best[(slice * questions + question) * k]` on.
struct Rankings {
  Match* best;
  std::uint32_t questions;
  std::uint32_t slices;
  std::uint32_t k;

  W2V_HOST_DEVICE std::uint32_t threads() const { return questions * slices; }
};

constexpr std::uint32_t ranking_threads = 128;  ///< In a block.

struct RankingArguments {
  RankingTile tile;
  Rankings rankings;
};

}  // namespace w2v::cuda
