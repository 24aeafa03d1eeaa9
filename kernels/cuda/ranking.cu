// Mapping: a thread to a question and a slice of the rows, with neighbouring threads on
// neighbouring questions. Traffic: each dot product is read once, and a heap is touched only by a
// row that enters it, which soon becomes rare. Races: none.
#include <cuda_runtime.h>
#include <thrust/execution_policy.h>
#include <thrust/fill.h>
#include <thrust/inner_product.h>

#include <cmath>

#include "kernels/cuda/ranking.hpp"

namespace w2v::cuda {
namespace {

__device__ std::uint32_t grid_thread() {
  return blockIdx.x * ranking_threads + threadIdx.x;
}

/// The heap has its worst on top.
__device__ void replace_worst(Match* heap, std::uint32_t size, Match match) {
  std::uint32_t place = 0;
  for (std::uint32_t child = 1; child < size; child = 2 * place + 1) {
    if (child + 1 < size && ranks_before(heap[child], heap[child + 1])) ++child;
    if (!ranks_before(match, heap[child])) break;
    heap[place] = heap[child];
    place = child;
  }
  heap[place] = match;
}

}  // namespace

/// A thread to a product, so a warp shares its loads of a row. It is for a report's few queries,
/// which are done long before cuBLAS would have loaded.
extern "C" __global__ void __launch_bounds__(ranking_threads)
    multiply_queries(const RankingArguments args) {
  const RankingTile& tile = args.tile;
  const std::uint32_t r = grid_thread() / tile.query_count;
  if (r >= tile.row_count) return;
  const float* const row = tile.rows + std::size_t{r} * tile.stride;
  const float* const query = tile.queries + grid_thread() % tile.query_count;
  float dot = 0;
  for (std::uint32_t d = 0; d < tile.dim; ++d) dot += row[d] * query[d * tile.query_count];
  tile.dots[grid_thread()] = dot;
}

/// A thread to a row. A zero row gets 0.
extern "C" __global__ void __launch_bounds__(ranking_threads)
    find_inverse_norms(const RankingArguments args) {
  const RankingTile& tile = args.tile;
  const std::uint32_t r = grid_thread();
  if (r >= tile.row_count) return;
  const float* const row = tile.rows + std::size_t{r} * tile.stride;
  const float square = thrust::inner_product(thrust::seq, row, row + tile.dim, row, 0.0F);
  tile.inverse_norms[r] = square > 0 ? 1 / sqrtf(square) : 0;
}

extern "C" __global__ void __launch_bounds__(ranking_threads)
    rank_neighbours(const RankingArguments args) {
  const auto& [tile, rankings] = args;
  const std::uint32_t thread = grid_thread();
  if (thread >= rankings.threads()) return;
  const float* const dots = tile.dots + thread % rankings.questions;
  Match* const heap = rankings.best + std::size_t{thread} * rankings.k;
  if (tile.first_row == 0)
    thrust::fill_n(thrust::seq, heap, rankings.k, Match{no_match, -INFINITY});

  float least = heap[0].cosine;
  for (std::uint32_t r = thread / rankings.questions; r < tile.row_count; r += rankings.slices) {
    const float score = tile.inverse_norms[r] * dots[std::size_t{r} * tile.query_count];
    if (!(score > least)) continue;
    replace_worst(heap, rankings.k, {tile.first_row + r, score});
    least = heap[0].cosine;
  }
}

/// An analogy has one answer, so it needs no heap.
extern "C" __global__ void __launch_bounds__(ranking_threads)
    rank_answers(const RankingArguments args) {
  const auto& [tile, rankings] = args;
  const std::uint32_t thread = grid_thread();
  if (thread >= rankings.threads()) return;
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

}  // namespace w2v::cuda
