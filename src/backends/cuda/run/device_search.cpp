#include "backends/cuda/run/device_search.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backends/cuda/platform.hpp"
#include "kernels/cuda/ranking.hpp"
#include "sgd/backend.hpp"

namespace w2v::cuda {
namespace {

template <class Function>
Function load_cublas(const char* name) {
  void* function = cublas_function(name);
  if (function == nullptr) throw DeviceError("cuBLAS is not installed");
  return reinterpret_cast<Function>(function);
}

#define W2V_CUBLAS_FUNCTION(name) load_cublas<decltype(&(name))>(#name)

void check_cublas(cublasStatus_t status, const char* call) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  cudaGetLastError();
  throw DeviceError(
      fmt::format("{} failed with {}", call, W2V_CUBLAS_FUNCTION(cublasGetStatusName)(status)));
}

}  // namespace

DeviceSearch::DeviceSearch(MatrixView table, const SearchPlan& plan)
    : table_(table),
      plan_(plan),
      sgemm_(W2V_CUBLAS_FUNCTION(cublasSgemm_v2)),
      queries_(SearchPlan::queries * table.stride),
      dots_(plan.pairs()),
      inverse_norms_(plan.tile_rows + SearchPlan::queries),
      keys_(plan.pairs()),
      sort_scratch_(plan.sort_scratch()),
      cublas_workspace_(SearchPlan::cublas_workspace),
      cublas_(nullptr, W2V_CUBLAS_FUNCTION(cublasDestroy_v2)) {
  cublasHandle_t handle = nullptr;
  check_cublas(W2V_CUBLAS_FUNCTION(cublasCreate_v2)(&handle), "cublasCreate");
  cublas_.reset(handle);
  // In this order: setting the stream resets the workspace.
  check_cublas(W2V_CUBLAS_FUNCTION(cublasSetStream_v2)(handle, stream_.get()), "cublasSetStream");
  check_cublas(W2V_CUBLAS_FUNCTION(cublasSetWorkspace_v2)(handle, cublas_workspace_.data(),
                                                          cublas_workspace_.bytes()),
               "cublasSetWorkspace");
}

std::vector<std::vector<Match>> DeviceSearch::nearest(std::span<const std::uint32_t> rows,
                                                      std::size_t k) {
  std::vector<std::vector<Match>> best(rows.size());
  for (std::size_t first = 0; first < rows.size(); first += SearchPlan::queries) {
    const std::size_t count = std::min<std::size_t>(SearchPlan::queries, rows.size() - first);
    for (std::size_t q = 0; q < count; ++q) {
      stream_.copy(queries_.data() + q * table_.stride, table_.row(rows[first + q]).data(),
                   table_.dim * sizeof(float), cudaMemcpyDeviceToDevice);
    }
    for (std::size_t row = 0; row < table_.rows; row += plan_.tile_rows) {
      search_tile(row, k, std::span(best).subspan(first, count));
    }
  }
  return best;
}

void DeviceSearch::search_tile(std::size_t first_row, std::size_t k,
                               std::span<std::vector<Match>> best) {
  const RankingTile tile{.rows = table_.row(first_row).data(),
                         .queries = queries_.data(),
                         .dots = dots_.data(),
                         .row_count = static_cast<std::uint32_t>(
                             std::min<std::size_t>(plan_.tile_rows, table_.rows - first_row)),
                         .query_count = static_cast<std::uint32_t>(best.size()),
                         .dim = static_cast<std::uint32_t>(table_.dim),
                         .stride = static_cast<std::uint32_t>(table_.stride),
                         .inverse_norms = inverse_norms_.data(),
                         .keys = keys_.data(),
                         .scratch = sort_scratch_.data(),
                         .scratch_bytes = sort_scratch_.bytes()};

  // cuBLAS is column-major, so it sees each of our rows as a column: dots = rows^T * queries.
  const float one = 1;
  const float zero = 0;
  check_cublas(sgemm_(cublas_.get(), CUBLAS_OP_T, CUBLAS_OP_N, tile.row_count, tile.query_count,
                      tile.dim, &one, tile.rows, tile.stride, tile.queries, tile.stride, &zero,
                      dots_.data(), tile.row_count),
               "cublasSgemm");
  try {
    rank_tile(tile, stream_.get());
  } catch (const std::exception& error) {
    cudaGetLastError();
    throw DeviceError(fmt::format("Thrust failed with {}", error.what()));
  }

  const std::size_t taken = std::min<std::size_t>(k, tile.row_count);
  host_keys_.resize(taken * best.size());
  for (std::size_t q = 0; q < best.size(); ++q) {
    stream_.download(host_keys_.data() + q * taken, tile.keys + q * tile.row_count, taken);
  }
  stream_.wait();

  for (std::size_t q = 0; q < best.size(); ++q) {
    std::vector<Match>& matches = best[q];
    for (const std::uint64_t key : std::span(host_keys_).subspan(q * taken, taken)) {
      matches.push_back(
          {static_cast<std::uint32_t>(first_row + RankKey::row(key)), RankKey::cosine(key)});
    }
    std::inplace_merge(matches.begin(), matches.end() - taken, matches.end(),
                       [](const Match& a, const Match& b) { return a.cosine > b.cosine; });
    matches.resize(std::min(matches.size(), k));
  }
}

}  // namespace w2v::cuda
