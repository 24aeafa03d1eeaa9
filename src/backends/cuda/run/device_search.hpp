// Nearest neighbours on the device, so that a report need not bring the table back.
#pragma once

#include <cublas_v2.h>

#include <vector>

#include "backends/cuda/memory/memory_plan.hpp"
#include "backends/cuda/run/runtime.hpp"
#include "query/search.hpp"

namespace w2v::cuda {

/// For each tile of rows, cuBLAS takes the dot products and Thrust ranks them. The host merges the
/// tiles' best. Everything throws DeviceError, also where cuBLAS is not installed.
class DeviceSearch {
 public:
  /// `table` is in device memory.
  DeviceSearch(MatrixView table, const SearchPlan& plan);

  /// As `Backend::nearest`. No kernel may be writing the table.
  std::vector<std::vector<Match>> nearest(std::span<const std::uint32_t> rows, std::size_t k);

 private:
  void search_tile(std::size_t first_row, std::size_t k, std::span<std::vector<Match>> best);

  MatrixView table_;
  SearchPlan plan_;
  decltype(&cublasSgemm_v2) sgemm_;
  DeviceArray<float> queries_;
  DeviceArray<float> dots_;
  DeviceArray<float> inverse_norms_;
  DeviceArray<std::uint64_t> keys_;
  DeviceArray<char> sort_scratch_;
  DeviceArray<char> cublas_workspace_;
  std::vector<std::uint64_t> host_keys_;
  Stream stream_;
  std::unique_ptr<cublasContext, decltype(&cublasDestroy_v2)> cublas_;
};

}  // namespace w2v::cuda
