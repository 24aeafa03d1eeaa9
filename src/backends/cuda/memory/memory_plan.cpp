#include "backends/cuda/memory/memory_plan.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/units.hpp"
#include "kernels/common/views.hpp"

namespace w2v::cuda {
namespace {

constexpr std::uint32_t most_launch_tokens = 1 << 20;
constexpr std::uint32_t most_tile_rows = 1 << 14;
constexpr std::uint32_t least_tile_rows = 1 << 10;
constexpr std::uint32_t most_area_tokens = 1 << 15;

MemoryPlan smallest_resident_plan(const MemoryRequest& request) {
  return {request, max_span_tokens};
}

/// Damping is looked up by device row, so only resident rows have it.
MemoryPlan paged_plan(MemoryRequest request, std::uint32_t launch_tokens, Paging paging) {
  request.damped_rows = std::min<std::uint64_t>(request.damped_rows, paging.resident_rows);
  return {request, launch_tokens, {}, paging};
}

std::uint64_t least_bytes(const MemoryRequest& request) {
  return std::min(smallest_resident_plan(request).bytes(),
                  paged_plan(request, max_span_tokens, {0, max_span_tokens}).bytes());
}

/// The largest n up to `most` for which `fits(n)`, or 0.
template <class Fits>
std::uint64_t largest_that(std::uint64_t most, Fits fits) {
  std::uint64_t low = 0;
  while (low < most) {
    const std::uint64_t middle = most - (most - low) / 2;
    fits(middle) ? low = middle : most = middle - 1;
  }
  return low;
}

/// A full span for each window in flight.
std::uint32_t wanted_spans(const MemoryRequest& request) {
  return std::min(request.windows, most_launch_tokens / max_span_tokens);
}

/// About an eighth of the memory goes to launches, and the rest to resident rows.
MemoryPlan plan_paging(const MemoryRequest& request, std::uint64_t usable) {
  const auto plan_for = [&](std::uint32_t spans, std::uint32_t resident) {
    const std::uint32_t tokens = std::max(spans, 1U) * max_span_tokens;
    // Most of a launch's rows are resident, so its areas can be smaller than its worst case.
    const std::uint32_t area = std::clamp(tokens / 4, max_span_tokens, most_area_tokens);
    return paged_plan(request, tokens, {resident, area});
  };
  const std::uint32_t spans = largest_that(
      wanted_spans(request), [&](std::uint32_t n) { return plan_for(n, 0).bytes() <= usable / 8; });
  return plan_for(spans, largest_that(request.rows - 1, [&](std::uint32_t resident) {
                    return plan_for(spans, resident).bytes() <= usable;
                  }));
}

}  // namespace

std::uint64_t MemoryBudget::usable() const {
  const std::uint64_t spare = free - std::min(free, margin);
  return cap > 0 ? std::min(cap, spare) : spare;
}

std::uint64_t SearchPlan::bytes(std::uint32_t dim) const {
  if (tile_rows == 0) return 0;
  const std::uint64_t floats = queries * row_stride(dim) + pairs() + tile_rows + queries;
  return floats * sizeof(float) + pairs() * sizeof(std::uint64_t) + sort_scratch() +
         cublas_workspace;
}

std::uint64_t MemoryPlan::input_area_rows() const {
  return paging ? std::min<std::uint64_t>(paging->area_tokens, request.rows) : 0;
}

std::uint64_t MemoryPlan::output_area_rows() const {
  return std::min(input_area_rows() * (request.negative + 1), request.rows);
}

std::uint64_t MemoryPlan::table_bytes() const {
  const std::uint64_t rows = 2 * (resident_rows() + input_area_rows() + output_area_rows());
  return rows * row_stride(request.dim) * sizeof(float);
}

std::uint64_t MemoryPlan::sampling_bytes() const {
  return (paging ? 0 : request.rows * sizeof(AliasEntry)) + request.damped_rows * sizeof(Damping) +
         request.windows * sizeof(LossSum);
}

std::uint64_t MemoryPlan::batch_bytes() const {
  const std::uint64_t ids = std::uint64_t{launch_tokens} * (paging ? request.negative + 2 : 1) +
                            input_area_rows() + output_area_rows();
  return 2 * (ids * sizeof(std::uint32_t) + launch_spans() * sizeof(Span));
}

std::uint64_t MemoryPlan::bytes() const {
  return table_bytes() + sampling_bytes() + batch_bytes() + search.bytes(request.dim);
}

std::string MemoryPlan::describe(const MemoryBudget& budget) const {
  std::string text =
      fmt::format("{} of {} free (tables {}, sampling {}, batches {}, ", format_bytes(bytes()),
                  format_bytes(budget.free), format_bytes(table_bytes()),
                  format_bytes(sampling_bytes()), format_bytes(batch_bytes()));
  text += search.tile_rows == 0
              ? "neighbours on the CPU)"
              : fmt::format("neighbours {}, and {} left for cuBLAS)",
                            format_bytes(search.bytes(request.dim)), format_bytes(cublas_margin));
  if (!paging) return text;
  text += fmt::format(", with {:.1f}% of the rows", 100.0 * resident_rows() / request.rows);
  if (resident_traffic >= 0)
    text += fmt::format(" and {:.1f}% of the traffic", 100 * resident_traffic);
  return text + " resident";
}

std::optional<MemoryPlan> plan_memory(const MemoryRequest& request, const MemoryBudget& budget) {
  if (least_bytes(request) > budget.usable()) return std::nullopt;
  MemoryPlan plan = smallest_resident_plan(request);
  if (plan.bytes() > budget.usable()) return plan_paging(request, budget.usable());

  // Training comes first, and the search gets what is left.
  plan.launch_tokens =
      max_span_tokens * largest_that(wanted_spans(request), [&](std::uint32_t spans) {
        return MemoryPlan{request, spans * max_span_tokens}.bytes() <= budget.usable();
      });

  const auto wanted_rows = std::min<std::uint64_t>(request.rows, most_tile_rows);
  const std::uint32_t tile_rows = largest_that(wanted_rows, [&](std::uint32_t rows) {
    return plan.bytes() + SearchPlan{rows}.bytes(request.dim) + cublas_margin <= budget.usable();
  });
  if (tile_rows >= std::min<std::uint64_t>(wanted_rows, least_tile_rows)) plan.search = {tile_rows};
  return plan;
}

Verdict explain_no_room(const MemoryRequest& request, const MemoryBudget& budget) {
  const auto fits = [&](std::uint64_t rows, std::uint32_t dim) {
    // A smaller vocabulary may damp other rows, so allow for all of them.
    const std::uint64_t damped = rows == request.rows ? request.damped_rows : rows;
    return least_bytes({rows, dim, request.windows, damped, request.negative}) <= budget.usable();
  };
  const auto dim =
      largest_that(request.dim, [&](std::uint32_t d) { return fits(request.rows, d); });
  const auto rows =
      largest_that(request.rows, [&](std::uint64_t r) { return fits(r, request.dim); });

  const std::uint64_t needed = least_bytes(request);
  const std::uint64_t held = budget.total - std::min(budget.total, budget.free);
  const bool capped = budget.cap > 0 && budget.cap == budget.usable();
  const bool crowded = !capped && held > budget.total / 8 && needed + budget.margin <= budget.total;

  std::string text = fmt::format("{} words at dim {} need at least {} ({} bytes), but ",
                                 format_count(request.rows), request.dim, format_bytes(needed),
                                 format_count(needed));
  text += capped ? fmt::format("--gpu-memory allows {} of the {} free", format_bytes(budget.cap),
                               format_bytes(budget.free))
                 : fmt::format("{} is free and the driver needs {} of that",
                               format_bytes(budget.free), format_bytes(budget.margin));
  if (crowded) {
    text += fmt::format("; other programs hold {} (nvidia-smi lists them)", format_bytes(held));
  }
  if (dim > 0 || rows > 0) {
    text += fmt::format("; {}{}{} would fit", dim > 0 ? fmt::format("--dim {}", dim) : "",
                        dim > 0 && rows > 0 ? " or " : "",
                        rows > 0 ? fmt::format("--max-vocab {}", rows) : "");
  }
  return {crowded ? "memory-held" : "model-too-large", text};
}

}  // namespace w2v::cuda
