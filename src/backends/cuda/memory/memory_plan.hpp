// How a job will use a card's memory, worked out before any is allocated. No CUDA is needed.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "w2v/devices.hpp"

namespace w2v::cuda {

/// Left free for the driver, which rounds allocations up to 2 MiB and loads code as it is needed.
constexpr std::uint64_t driver_margin = 32 << 20;
/// Left for what cuBLAS takes for itself: 180 MB has been reported on a small card.
constexpr std::uint64_t cublas_margin = 256 << 20;

struct MemoryRequest {
  std::uint64_t rows = 0;
  std::uint32_t dim = 0;
  std::uint32_t windows = 1;  ///< In flight.
  std::uint64_t damped_rows = 0;
  std::uint32_t negative = 0;
};

struct MemoryBudget {
  std::uint64_t free = 0;
  std::uint64_t total = 0;
  std::uint64_t cap = 0;  ///< --gpu-memory, or 0.
  std::uint64_t margin = driver_margin;

  std::uint64_t usable() const;
};

/// The neighbour search's arrays, for one tile of rows.
struct SearchPlan {
  static constexpr std::uint32_t queries = 16;              ///< At a time.
  static constexpr std::size_t cublas_workspace = 4 << 20;  // NVIDIA's advice before Hopper

  std::uint32_t tile_rows = 0;  ///< 0: the host searches.

  std::size_t pairs() const { return std::size_t{tile_rows} * queries; }
  /// A radix sort needs a second copy of the keys, and a little for its counters.
  std::size_t sort_scratch() const { return pairs() * 10 + (1 << 20); }
  std::uint64_t bytes(std::uint32_t dim) const;
};

/// For tables that do not fit: the commonest words' rows stay on the device, and each launch brings
/// the others that it needs.
struct Paging {
  std::uint32_t resident_rows = 0;
  std::uint32_t area_tokens = 0;  ///< A launch has room for the rows of this many, all paged.
};

/// Exactly what the back end passes to cudaMalloc.
struct MemoryPlan {
  MemoryRequest request;
  std::uint32_t launch_tokens = 0;  ///< What each of the two batch buffers holds.
  SearchPlan search;
  std::optional<Paging> paging;
  double resident_traffic = -1;  ///< For `describe`. Negative where the corpus is unknown.

  /// A launch of very short lines fills up with spans before it does with tokens.
  std::uint32_t launch_spans() const { return launch_tokens / 8; }

  std::uint64_t resident_rows() const { return paging ? paging->resident_rows : request.rows; }
  /// Each table has two such areas after its resident rows.
  std::uint64_t input_area_rows() const;
  std::uint64_t output_area_rows() const;

  std::uint64_t table_bytes() const;
  /// The damping, the loss totals, and the alias table unless the host makes the draws.
  std::uint64_t sampling_bytes() const;
  std::uint64_t batch_bytes() const;
  std::uint64_t bytes() const;

  std::string describe(const MemoryBudget& budget) const;
};

/// The roomiest plan that fits, if any does. It pages only if the tables cannot be resident.
std::optional<MemoryPlan> plan_memory(const MemoryRequest& request, const MemoryBudget& budget);

/// For a request with no plan: the bytes needed and free, and what would fit.
Verdict explain_no_room(const MemoryRequest& request, const MemoryBudget& budget);

}  // namespace w2v::cuda
