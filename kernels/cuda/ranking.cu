// Mapping: a thread to a question and a slice of the rows, with neighbouring threads on
// neighbouring questions. Traffic: each dot product is read once, and a heap is touched only by a
// row that enters it, which soon becomes rare. Races: none.
#include <thrust/execution_policy.h>
#include <thrust/for_each.h>
#include <thrust/iterator/counting_iterator.h>

#include <cmath>

#include "kernels/cuda/ranking.hpp"

namespace w2v::cuda {
namespace {

/// A zero row gets 0.
struct FindInverseNorm {
  RankingTile tile;

  __host__ __device__ void operator()(std::uint32_t r) const {
    const float* row = tile.rows + std::size_t{r} * tile.stride;
    float square = 0;
    for (std::uint32_t d = 0; d < tile.dim; ++d) square += row[d] * row[d];
    tile.inverse_norms[r] = square > 0 ? 1 / sqrtf(square) : 0;
  }
};

/// The heap has its worst on top.
__host__ __device__ void replace_worst(Match* heap, std::uint32_t size, Match match) {
  std::uint32_t place = 0;
  for (std::uint32_t child = 1; child < size; child = 2 * place + 1) {
    if (child + 1 < size && ranks_before(heap[child], heap[child + 1])) ++child;
    if (!ranks_before(match, heap[child])) break;
    heap[place] = heap[child];
    place = child;
  }
  heap[place] = match;
}

struct RankNeighbours {
  RankingTile tile;
  Rankings rankings;

  __host__ __device__ void operator()(std::uint32_t thread) const {
    const float* const dots = tile.dots + thread % rankings.questions;
    Match* const heap = rankings.best + std::size_t{thread} * rankings.k;
    for (std::uint32_t i = 0; tile.first_row == 0 && i < rankings.k; ++i) {
      heap[i] = {no_match, -INFINITY};
    }

    float least = heap[0].cosine;
    for (std::uint32_t r = thread / rankings.questions; r < tile.row_count; r += rankings.slices) {
      const float score = tile.inverse_norms[r] * dots[std::size_t{r} * tile.query_count];
      if (!(score > least)) continue;
      replace_worst(heap, rankings.k, {tile.first_row + r, score});
      least = heap[0].cosine;
    }
  }
};

/// An analogy has one answer, so it needs no heap.
struct RankAnswers {
  RankingTile tile;
  Rankings rankings;

  __host__ __device__ void operator()(std::uint32_t thread) const {
    const auto [a, b, c] = tile.offsets[thread % rankings.questions];
    Match best = tile.first_row == 0 ? Match{no_match, -INFINITY} : rankings.best[thread];
    for (std::uint32_t r = thread / rankings.questions; r < tile.row_count; r += rankings.slices) {
      const float* const dots = tile.dots + std::size_t{r} * tile.query_count;
      const float score = tile.inverse_norms[r] * (dots[b] - dots[a] + dots[c]);
      if (!(score > best.cosine)) continue;
      const std::uint32_t word = tile.word_of_row[r];
      if (word != a && word != b && word != c) best = {tile.first_row + r, score};
    }
    rankings.best[thread] = best;
  }
};

}  // namespace

void rank_tile(const RankingTile& tile, const Rankings& rankings, CUstream_st* stream) {
  const auto policy = thrust::cuda::par_nosync.on(stream);
  const thrust::counting_iterator<std::uint32_t> zero(0);
  thrust::for_each_n(policy, zero, tile.row_count, FindInverseNorm{tile});
  const std::uint32_t threads = rankings.questions * rankings.slices;
  if (tile.offsets != nullptr) {
    thrust::for_each_n(policy, zero, threads, RankAnswers{tile, rankings});
  } else {
    thrust::for_each_n(policy, zero, threads, RankNeighbours{tile, rankings});
  }
}

}  // namespace w2v::cuda
