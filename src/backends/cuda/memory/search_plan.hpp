// The device memory of a neighbour search. No CUDA is needed.
#pragma once

#include <cstddef>
#include <cstdint>

namespace w2v::cuda {

/// Left for what cuBLAS takes for itself: 180 MB has been reported on a small card.
constexpr std::uint64_t cublas_margin = 256 << 20;

struct SearchRequest {
  std::uint64_t rows = 0;
  std::size_t dim = 0;
  std::uint32_t queries = 0;  ///< That it would like to take at a time. 0: no search.
  std::size_t k = 0;
  bool from_host = false;  ///< The table is not on the device yet.
};

struct SearchPlan {
  static constexpr std::uint32_t threads = 1 << 15;         ///< That rank a tile, at most.
  static constexpr std::size_t cublas_workspace = 4 << 20;  // NVIDIA's advice before Hopper

  std::uint32_t queries = 0;  ///< At a time. 0: the host searches.
  std::uint32_t tile_rows = 0;
  std::size_t k = 0;
  std::uint64_t staged_rows = 0;  ///< Room for a host's table: all of it, or one tile.

  /// In all threads' heaps. Long ones mean fewer threads, down to one for each query.
  std::size_t matches() const;
  std::uint64_t bytes(std::size_t dim) const;
};

/// The roomiest plan that leaves `cublas_margin` of `usable` bytes. It has no queries if none does.
SearchPlan plan_search(const SearchRequest& request, std::uint64_t usable);

}  // namespace w2v::cuda
