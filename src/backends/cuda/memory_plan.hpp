// How a job will use a card's memory, worked out before any is allocated. No CUDA is needed.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "kernels/cuda/training.hpp"
#include "w2v/devices.hpp"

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

  /// A table that is there for training has few queries, which a kernel of ours multiplies.
  bool uses_cublas() const { return staged_rows > 0; }
  /// In all threads' heaps. Long ones mean fewer threads, down to one for each query.
  std::size_t matches() const;
  std::uint64_t bytes(std::size_t dim) const;
};

/// The roomiest plan within `usable` bytes, less `cublas_margin` if it uses cuBLAS. It has no
/// queries if none fits.
SearchPlan plan_search(const SearchRequest& request, std::uint64_t usable);

/// Left free for the driver, which rounds allocations up to 2 MiB and loads code as it is needed.
constexpr std::uint64_t driver_margin = 32 << 20;
/// Left free on a card that drives a display, for the windows that open meanwhile.
constexpr std::uint64_t display_margin = 256 << 20;
/// From here on, searching a table where it is is quicker than bringing it to the host.
constexpr std::uint64_t large_table_bytes = 4 << 20;

struct MemoryRequest {
  std::uint64_t rows = 0;
  Rule rule{};
  std::uint32_t teams = 1;
  std::uint64_t damped_rows = 0;
  bool has_analogies = false;  ///< Reports may have to answer some.
  std::uint64_t subwords = 0;  ///< Of all words, with their own rows. 0 if there are none.
  std::uint64_t ngram_rows = 0;
  bool rates_vary = false;  ///< Then each row on the card has a `RowRate`.

  std::uint64_t row_bytes() const { return row_stride(rule.dim) * sizeof(float); }
  bool is_large() const { return rows * row_bytes() >= large_table_bytes; }
};

struct MemoryBudget {
  std::uint64_t free = 0;
  std::uint64_t total = 0;
  std::uint64_t cap = 0;  ///< --gpu-memory, or 0.
  std::uint64_t margin = driver_margin;
  bool drives_display = false;

  std::uint64_t usable() const;
};

/// With the margin for a display, if the card has one.
MemoryBudget sparing_display(MemoryBudget budget);

/// For tables that do not fit: the commonest words' rows stay on the device, and each launch brings
/// the others that it needs.
struct Paging {
  std::uint32_t resident_rows = 0;
  std::uint32_t area_tokens = 0;  ///< A launch has room for the rows of this many, all paged.
};

/// Exactly what the back end allocates.
struct MemoryPlan {
  MemoryRequest request;           ///< With no more teams than a launch has spans.
  std::uint32_t launch_spans = 1;  ///< What each of the two batch buffers holds.
  SearchPlan search;
  std::optional<Paging> paging;
  double resident_traffic = -1;  ///< For `describe`. Negative where the corpus is unknown.

  std::size_t launch_tokens() const { return std::size_t{launch_spans} * max_span_tokens; }
  /// Room for the draws that the host makes for a paged launch. See `first_draw`.
  std::size_t launch_draws() const;
  std::size_t scratch_floats() const;
  /// The most that a `Stretch` has. 0 without subwords.
  std::size_t stretch_slots() const;

  std::uint64_t resident_rows() const { return paging ? paging->resident_rows : request.rows; }
  /// Each table has two such areas after its resident rows.
  std::uint64_t input_area_rows() const;
  std::uint64_t output_area_rows() const;

  /// The entries of the rates of a table with this many rows in an area.
  std::uint64_t rate_rows(std::uint64_t area_rows) const {
    return request.rates_vary ? resident_rows() + 2 * area_rows : request.damped_rows + 1;
  }

  std::uint64_t table_bytes() const;
  /// The rates, the teams' own memory, and the alias table unless the host makes the
  /// draws.
  std::uint64_t sampling_bytes() const;
  std::uint64_t subword_bytes() const;
  std::uint64_t batch_bytes() const;
  std::uint64_t bytes() const;

  std::string describe(const MemoryBudget& budget) const;
};

/// About how many a `Stretch` has, if this share of the tokens is kept.
double stretch_tokens(double kept_share, std::uint32_t teams);

/// The roomiest plan that fits, if any does. It pages only if the tables cannot be resident, and
/// never with subwords.
std::optional<MemoryPlan> plan_memory(const MemoryRequest& request, const MemoryBudget& budget);

/// For a request with no plan: the bytes needed and free, and what would fit.
Verdict explain_no_room(const MemoryRequest& request, const MemoryBudget& budget);

}  // namespace w2v::cuda
