#include "backends/cuda/memory_plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/units.hpp"
#include "kernels/common/ranking.hpp"
#include "kernels/cuda/subwords.hpp"
#include "w2v/error.hpp"

namespace w2v::cuda {

std::size_t SearchPlan::matches() const {
  return std::max(threads * std::min<std::size_t>(k, 16), queries * k);
}

std::uint64_t SearchPlan::bytes(std::size_t dim) const {
  if (queries == 0) return 0;
  const std::uint64_t floats = (staged_rows + queries) * dim + (queries + 1ULL) * tile_rows;
  return floats * sizeof(float) + matches() * sizeof(Match) + threads * sizeof(Offset) +
         tile_rows * sizeof(std::uint32_t) + (uses_cublas() ? cublas_workspace : 0);
}

SearchPlan plan_search(const SearchRequest& request, std::uint64_t usable) {
  constexpr std::uint32_t most_dots = 1 << 22;
  constexpr std::uint32_t most_tile_rows = 1 << 16;
  const auto fits = [&](const SearchPlan& memory_plan) {
    return memory_plan.bytes(request.dim) + (request.from_host ? cublas_margin : 0) <= usable;
  };
  for (std::uint32_t queries = request.queries; queries > 0; queries /= 2) {
    const auto tile_rows = static_cast<std::uint32_t>(
        std::min<std::uint64_t>({request.rows, most_dots / request.queries, most_tile_rows}));
    SearchPlan memory_plan{queries, tile_rows, request.k, request.from_host ? request.rows : 0};
    if (!fits(memory_plan) && request.from_host) memory_plan.staged_rows = tile_rows;
    if (fits(memory_plan)) return memory_plan;
  }
  return {};
}

namespace {

constexpr std::uint32_t most_area_tokens = 1 << 15;
constexpr std::size_t neighbours_in_reports = 9;

/// Every team gets as many spans as every other.
MemoryPlan resident_plan(MemoryRequest request, std::uint32_t spans) {
  request.teams = std::min(request.teams, spans);
  return {request, spans / request.teams * request.teams};
}

/// Damping is looked up by device row, so only resident rows have it.
MemoryPlan paged_plan(const MemoryRequest& request, std::uint32_t spans, std::uint32_t resident) {
  MemoryPlan memory_plan = resident_plan(request, spans);
  memory_plan.request.damped_rows = std::min<std::uint64_t>(request.damped_rows, resident);
  // Most of a launch's rows are resident, so its areas can be smaller than its worst case.
  memory_plan.paging = {resident, std::clamp<std::uint32_t>(memory_plan.launch_tokens() / 4,
                                                            max_span_tokens, most_area_tokens)};
  return memory_plan;
}

std::uint64_t least_bytes(const MemoryRequest& request) {
  const std::uint64_t resident = resident_plan(request, 1).bytes();
  return request.subwords > 0 ? resident : std::min(resident, paged_plan(request, 1, 0).bytes());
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

/// Several for each team, so that long and short ones even out, unless the teams are many. A run
/// that is told to stop waits for two launches, so where blocks are large there are fewer.
std::uint32_t wanted_spans(const MemoryRequest& request) {
  const Cut cut = cut_of(request.rule);
  const std::uint32_t quick = 64 / (cut.tiles * cut.panels);
  return request.teams * std::clamp(std::min(640 / request.teams, quick), 1U, 8U);
}

/// About an eighth of the memory goes to launches, and the rest to resident rows.
MemoryPlan plan_paging(const MemoryRequest& request, std::uint64_t usable) {
  const std::uint32_t spans =
      std::max<std::uint32_t>(1, largest_that(wanted_spans(request), [&](std::uint32_t n) {
                                return paged_plan(request, n, 0).bytes() <= usable / 8;
                              }));
  return paged_plan(request, spans, largest_that(request.rows - 1, [&](std::uint32_t resident) {
                      return paged_plan(request, spans, resident).bytes() <= usable;
                    }));
}

}  // namespace

std::uint64_t MemoryBudget::usable() const {
  const std::uint64_t spare = free - std::min(free, margin);
  return cap > 0 ? std::min(cap, spare) : spare;
}

std::size_t MemoryPlan::launch_draws() const {
  return std::size_t{launch_spans} * (max_span_blocks + 1) * request.rule.shared_negatives;
}

std::size_t MemoryPlan::scratch_floats() const {
  return std::size_t{request.teams} * cuda::scratch_floats(cut_of(request.rule));
}

std::size_t MemoryPlan::stretch_slots() const {
  if (request.subwords == 0) return 0;
  return Stretch::of(request.rule, request.teams, 0, Stretch::turns_for(request.teams)).slots();
}

std::uint64_t MemoryPlan::input_area_rows() const {
  return paging ? std::min<std::uint64_t>(paging->area_tokens, request.rows) : 0;
}

std::uint64_t MemoryPlan::output_area_rows() const {
  const std::uint64_t tokens = paging ? paging->area_tokens : 0;
  return std::min(tokens + tokens / block_tokens * request.rule.shared_negatives, request.rows);
}

std::uint64_t MemoryPlan::table_bytes() const {
  const std::uint64_t rows = 2 * (resident_rows() + input_area_rows() + output_area_rows());
  return rows * request.row_bytes();
}

std::uint64_t MemoryPlan::sampling_bytes() const {
  return (paging ? 0 : request.rows * sizeof(AliasEntry)) +
         (rate_rows(input_area_rows()) + rate_rows(output_area_rows())) * sizeof(RowRate) +
         sizeof(LossSum) * team_warps * request.teams + scratch_floats() * sizeof(float);
}

std::uint64_t MemoryPlan::subword_bytes() const {
  if (request.subwords == 0) return 0;
  return (request.rows + request.ngram_rows + stretch_slots()) * request.row_bytes() +
         request.subwords * sizeof(Subword) + (request.rows + 1) * sizeof(std::uint64_t) +
         (request.rows + stretch_slots()) * sizeof(std::uint32_t);
}

std::uint64_t MemoryPlan::batch_bytes() const {
  const std::uint64_t tokens = launch_tokens() * sizeof(Token);
  const std::uint64_t pages = tokens + launch_draws() * sizeof(AliasEntry) +
                              (input_area_rows() + output_area_rows()) * sizeof(std::uint32_t);
  return 2 * (launch_spans * sizeof(Span) + tokens + (paging ? pages : 0));
}

std::uint64_t MemoryPlan::bytes() const {
  return table_bytes() + subword_bytes() + sampling_bytes() + batch_bytes() +
         search.bytes(request.rule.dim);
}

std::string MemoryPlan::describe(const MemoryBudget& budget) const {
  std::string text =
      fmt::format("{} of {} free (tables {}, sampling {}, batches {}", format_bytes(bytes()),
                  format_bytes(budget.free), format_bytes(table_bytes()),
                  format_bytes(sampling_bytes()), format_bytes(batch_bytes()));
  if (request.subwords > 0) text += ", subwords " + format_bytes(subword_bytes());
  if (search.queries > 0) text += ", search " + format_bytes(search.bytes(request.rule.dim));
  text += ")";
  if (!paging) return text;
  text += fmt::format(", with {:.1f}% of the rows", 100.0 * resident_rows() / request.rows);
  if (resident_traffic >= 0)
    text += fmt::format(" and {:.1f}% of the traffic", 100 * resident_traffic);
  return text + " resident";
}

double stretch_tokens(double kept_share, std::uint32_t teams) {
  return teams *
         std::min<double>(Stretch::turns_for(teams) * block_tokens, kept_share * max_span_tokens);
}

MemoryBudget sparing_display(MemoryBudget budget) {
  if (std::exchange(budget.drives_display, false))
    budget.margin = std::max(budget.margin, display_margin);
  return budget;
}

std::optional<MemoryPlan> plan_memory(const MemoryRequest& request, const MemoryBudget& budget) {
  // A display's margin gives way to the model, but not to a model that is paged anyway.
  if (budget.drives_display) {
    const auto sparing = plan_memory(request, sparing_display(budget));
    if (sparing && (!sparing->paging || resident_plan(request, 1).bytes() > budget.usable()))
      return sparing;
  }
  if (least_bytes(request) > budget.usable()) return std::nullopt;
  const std::uint32_t spans = largest_that(wanted_spans(request), [&](std::uint32_t n) {
    return resident_plan(request, n).bytes() <= budget.usable();
  });
  if (spans == 0) return plan_paging(request, budget.usable());

  // Training comes first, and the search gets what is left.
  MemoryPlan memory_plan = resident_plan(request, spans);
  const bool answers_analogies = request.has_analogies && request.subwords == 0;
  const std::uint32_t queries = answers_analogies ? 1024 : request.is_large() ? 16 : 0;
  memory_plan.search = plan_search({request.rows, request.rule.dim, queries, neighbours_in_reports},
                                   budget.usable() - memory_plan.bytes());
  return memory_plan;
}

Verdict explain_no_room(const MemoryRequest& request, const MemoryBudget& budget) {
  const auto fits = [&](std::uint64_t rows, std::uint32_t dim) {
    // A smaller vocabulary may damp other rows, so allow for all of them.
    MemoryRequest other{rows, request.rule, 1, rows == request.rows ? request.damped_rows : rows};
    other.rule.dim = dim;
    other.subwords = request.subwords;
    other.ngram_rows = request.ngram_rows;
    other.rates_vary = request.rates_vary;
    return least_bytes(other) <= budget.usable();
  };
  const auto dim =
      largest_that(request.rule.dim, [&](std::uint32_t d) { return fits(request.rows, d); });
  const auto rows =
      largest_that(request.rows, [&](std::uint64_t r) { return fits(r, request.rule.dim); });

  const std::uint64_t needed = least_bytes(request);
  const std::uint64_t held = budget.total - std::min(budget.total, budget.free);
  const bool capped = budget.cap > 0 && budget.cap == budget.usable();
  const bool crowded = !capped && held > budget.total / 8 && needed + budget.margin <= budget.total;

  std::string text = fmt::format("{} words at dim {} need at least {} ({} bytes), but ",
                                 format_count(request.rows), request.rule.dim, format_bytes(needed),
                                 format_count(needed));
  text += capped ? fmt::format(W2V_FLAG("gpu-memory") " allows {} of the {} free",
                               format_bytes(budget.cap), format_bytes(budget.free))
                 : fmt::format("{} is free and the driver needs {} of that",
                               format_bytes(budget.free), format_bytes(budget.margin));
  if (crowded) {
    text += fmt::format("; other programs hold {} (nvidia-smi lists them)", format_bytes(held));
  }
  if (dim > 0 || rows > 0) {
    text += fmt::format("; {}{}{} would fit", dim > 0 ? fmt::format(W2V_FLAG("dim {}"), dim) : "",
                        dim > 0 && rows > 0 ? " or " : "",
                        rows > 0 ? fmt::format(W2V_FLAG("max-vocab {}"), rows) : "");
  }
  if (request.subwords > 0) {
    const auto buckets = largest_that(request.ngram_rows, [&](std::uint64_t ngram_rows) {
      MemoryRequest other = request;
      other.ngram_rows = ngram_rows;
      return least_bytes(other) <= budget.usable();
    });
    text += fmt::format("; {} rows are n-grams", format_count(request.ngram_rows));
    if (buckets > 0) text += fmt::format(", and " W2V_FLAG("buckets {}") " would fit", buckets);
  }
  return {crowded ? "memory-held" : "model-too-large", text};
}

}  // namespace w2v::cuda
