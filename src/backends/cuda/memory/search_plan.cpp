#include "backends/cuda/memory/search_plan.hpp"

#include <algorithm>

#include "kernels/common/ranking.hpp"

namespace w2v::cuda {

std::size_t SearchPlan::matches() const {
  return std::max(threads * std::min<std::size_t>(k, 16), queries * k);
}

std::uint64_t SearchPlan::bytes(std::size_t dim) const {
  if (queries == 0) return 0;
  const std::uint64_t floats = (staged_rows + queries) * dim + (queries + 1ULL) * tile_rows;
  return floats * sizeof(float) + matches() * sizeof(Match) + threads * sizeof(Offset) +
         tile_rows * sizeof(std::uint32_t) + cublas_workspace;
}

SearchPlan plan_search(const SearchRequest& request, std::uint64_t usable) {
  constexpr std::uint32_t most_dots = 1 << 22;
  constexpr std::uint32_t most_tile_rows = 1 << 16;
  const auto fits = [&](const SearchPlan& plan) {
    return plan.bytes(request.dim) + cublas_margin <= usable;
  };
  for (std::uint32_t queries = request.queries; queries > 0; queries /= 2) {
    const auto tile_rows = static_cast<std::uint32_t>(
        std::min<std::uint64_t>({request.rows, most_dots / request.queries, most_tile_rows}));
    SearchPlan plan{queries, tile_rows, request.k, request.from_host ? request.rows : 0};
    if (!fits(plan) && request.from_host) plan.staged_rows = tile_rows;
    if (fits(plan)) return plan;
  }
  return {};
}

}  // namespace w2v::cuda
