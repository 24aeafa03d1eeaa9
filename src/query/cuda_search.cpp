// Exact search by cosine on a card.
#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "backends/cuda/cuda_backend.hpp"
#include "backends/cuda/memory_plan.hpp"
#include "backends/cuda/probe.hpp"
#include "backends/cuda/resources.hpp"
#include "kernels/cuda/ranking.hpp"
#include "query/cublas.hpp"
#include "query/devices.hpp"
#include "query/search.hpp"
#include "text/word_index.hpp"

namespace w2v::cuda {

/// For each tile of rows, it takes the dot products and keeps the best. Everything throws
/// DeviceError, also where the plan uses cuBLAS and that is not installed.
class DeviceSearch {
 public:
  /// `table` is in host memory if the plan has `staged_rows`, and otherwise on the device, where no
  /// kernel may be writing it during a search. The context must be current.
  DeviceSearch(std::shared_ptr<const Context> context, MatrixView table, const SearchPlan& plan);

  /// As the functions in query/search.hpp, with queries and words in host memory. `k`, and the
  /// number of words, must be within the plan.
  std::vector<std::vector<Match>> nearest_rows(MatrixView queries, std::size_t k);
  std::vector<std::uint32_t> best_analogy_rows(const Analogies& analogies);

 private:
  /// The `k` best rows for each of the queries or, if there are any, for each of the offsets.
  std::vector<std::vector<Match>> rank(MatrixView queries, std::size_t k, std::size_t rows,
                                       std::span<const Offset> offsets = {},
                                       const std::uint32_t* word_of_row = nullptr);
  void rank_tile(const RankingTile& tile, const Rankings& rankings);
  /// Where rows [first, first + count) are on the device.
  const float* bring_rows(std::size_t first, std::size_t count);
  void upload_queries(MatrixView queries);
  void upload(float* device, std::vector<float> floats);

  std::shared_ptr<const Context> context_;
  Function<RankingArguments> multiply_queries_;
  Function<RankingArguments> find_inverse_norms_;
  Function<RankingArguments> rank_neighbours_;
  Function<RankingArguments> rank_answers_;
  MatrixView table_;
  SearchPlan plan_;
  DeviceArray<float> staged_;
  std::size_t rows_kept_ = 0;  // in `staged_`, if the whole table fits there
  DeviceArray<float> queries_;
  DeviceArray<float> dots_;
  DeviceArray<float> inverse_norms_;
  DeviceArray<Match> best_;
  DeviceArray<Offset> offsets_;
  DeviceArray<std::uint32_t> words_;
  DeviceArray<char> cublas_workspace_;
  std::vector<float> host_units_;
  std::vector<Match> host_best_;
  Stream stream_;
  std::optional<Cublas> cublas_;
};

DeviceSearch::DeviceSearch(std::shared_ptr<const Context> context, MatrixView table,
                           const SearchPlan& plan)
    : context_(std::move(context)),
      multiply_queries_(kernels::multiply_queries(*context_)),
      find_inverse_norms_(kernels::find_inverse_norms(*context_)),
      rank_neighbours_(kernels::rank_neighbours(*context_)),
      rank_answers_(kernels::rank_answers(*context_)),
      table_(table),
      plan_(plan),
      staged_(plan.staged_rows * table.dim),
      queries_(plan.queries * table.dim),
      dots_(std::size_t{plan.queries} * plan.tile_rows),
      inverse_norms_(plan.tile_rows),
      best_(plan.matches()),
      offsets_(SearchPlan::threads),
      words_(plan.tile_rows),
      cublas_workspace_(plan.uses_cublas() ? SearchPlan::cublas_workspace : 0) {
  if (plan.uses_cublas()) cublas_.emplace(stream_, cublas_workspace_);
}

std::vector<std::vector<Match>> DeviceSearch::nearest_rows(MatrixView queries, std::size_t k) {
  std::vector<std::vector<Match>> nearest;
  for (std::size_t first = 0; first < queries.rows; first += plan_.queries) {
    auto more = rank(rows_from(queries, first, plan_.queries), k, table_.rows);
    std::move(more.begin(), more.end(), std::back_inserter(nearest));
  }
  return nearest;
}

std::vector<std::uint32_t> DeviceSearch::best_analogy_rows(const Analogies& analogies) {
  std::vector<std::uint32_t> answers;
  while (answers.size() < analogies.questions.size()) {
    const auto rest = analogies.questions.subspan(answers.size());
    for (const std::vector<Match>& best :
         rank(analogies.words, 1, analogies.table.rows,
              rest.first(std::min(rest.size(), offsets_.size())), analogies.word_of_row.data())) {
      answers.push_back(best.empty() ? no_row : best[0].row);
    }
  }
  return answers;
}

std::vector<std::vector<Match>> DeviceSearch::rank(MatrixView queries, std::size_t k,
                                                   std::size_t rows,
                                                   std::span<const Offset> offsets,
                                                   const std::uint32_t* word_of_row) {
  const Current current = context_->enter();
  stream_.upload(offsets_.data(), offsets.data(), offsets.size());
  upload_queries(queries);
  const std::size_t questions = offsets.empty() ? queries.rows : offsets.size();
  const std::size_t threads = std::min<std::size_t>(SearchPlan::threads, best_.size() / k);
  constexpr std::size_t most_slices = 256;  // the host merges them
  const std::uint32_t slices =
      std::min<std::size_t>({threads / questions, plan_.tile_rows / 64 + 1, most_slices});
  const Rankings rankings{best_.data(), static_cast<std::uint32_t>(questions), slices,
                          static_cast<std::uint32_t>(k)};

  for (std::size_t first = 0; first < rows; first += plan_.tile_rows) {
    const std::size_t count = std::min<std::size_t>(plan_.tile_rows, rows - first);
    if (!offsets.empty()) {
      stream_.upload(words_.data(), word_of_row + first, count);
      stream_.wait();  // the memory is the caller's, and a later step may throw
    }
    rank_tile(
        {.rows = bring_rows(first, count),
         .first_row = static_cast<std::uint32_t>(first),
         .row_count = static_cast<std::uint32_t>(count),
         .dim = static_cast<std::uint32_t>(table_.dim),
         .stride = static_cast<std::uint32_t>(plan_.staged_rows > 0 ? table_.dim : table_.stride),
         .queries = queries_.data(),
         .dots = dots_.data(),
         .query_count = static_cast<std::uint32_t>(queries.rows),
         .inverse_norms = inverse_norms_.data(),
         .offsets = offsets.empty() ? nullptr : offsets_.data(),
         .word_of_row = words_.data()},
        rankings);
  }
  host_best_.resize(rankings.slices * questions * k);
  stream_.download(host_best_.data(), best_.data(), host_best_.size());
  stream_.wait();

  std::vector<std::vector<Match>> best(questions);
  for (std::size_t i = 0; i < host_best_.size(); ++i) {
    if (host_best_[i].row != no_match) best[i / k % questions].push_back(host_best_[i]);
  }
  for (std::vector<Match>& matches : best) keep_first(matches, k);
  return best;
}

void DeviceSearch::rank_tile(const RankingTile& tile, const Rankings& rankings) {
  const auto launch = [&](Function<RankingArguments> kernel, std::uint32_t threads) {
    stream_.launch(kernel, (threads + ranking_threads - 1) / ranking_threads, ranking_threads,
                   {tile, rankings});
  };
  if (cublas_) {
    cublas_->multiply({tile.queries, tile.query_count, tile.dim, tile.dim},
                      {tile.rows, tile.row_count, tile.dim, tile.stride}, tile.dots);
  } else {
    launch(multiply_queries_, tile.row_count * tile.query_count);
  }
  launch(find_inverse_norms_, tile.row_count);
  launch(tile.offsets != nullptr ? rank_answers_ : rank_neighbours_, rankings.threads());
}

const float* DeviceSearch::bring_rows(std::size_t first, std::size_t count) {
  if (plan_.staged_rows == 0) return table_.row(first).data();
  const bool keeps = plan_.staged_rows >= table_.rows;
  float* const place = staged_.data() + (keeps ? first * table_.dim : 0);
  if (first + count > rows_kept_) upload(place, unit_rows(rows_from(table_, first, count)));
  if (keeps) rows_kept_ = std::max(rows_kept_, first + count);
  return place;
}

// Scaling on the host, in double, serves vectors of any length.
void DeviceSearch::upload_queries(MatrixView queries) {
  std::vector<float> units = unit_rows(queries);
  if (cublas_) return upload(queries_.data(), std::move(units));
  std::vector<float> columns(units.size());
  for (std::size_t i = 0; i < units.size(); ++i)
    columns[i % queries.dim * queries.rows + i / queries.dim] = units[i];
  upload(queries_.data(), std::move(columns));
}

void DeviceSearch::upload(float* device, std::vector<float> floats) {
  host_units_ = std::move(floats);
  stream_.upload(device, host_units_.data(), host_units_.size());
  stream_.wait();
}

}  // namespace w2v::cuda

namespace w2v {

NearestRows make_cuda_search(MatrixView table, std::size_t k, const DeviceSettings& options,
                             Observer& observer) {
  Machine machine = cuda::survey();
  std::shared_ptr<cuda::DeviceSearch> search;
  cuda::use_first_card(machine, options, observer, [&](int ordinal, Card& card) {
    const auto context = cuda::open_card(ordinal, card);
    const cuda::Current current = context->enter();
    search = cuda::with_enough_margin(observer, [&](std::uint64_t margin) {
      cuda::MemoryBudget budget = cuda::measure_memory(*context, card, options);
      budget.margin = margin;
      const cuda::SearchRequest request{table.rows, table.dim, 2048, k, true};
      cuda::SearchPlan plan = cuda::plan_search(request, cuda::sparing_display(budget).usable());
      if (plan.queries == 0) plan = cuda::plan_search(request, budget.usable());
      if (plan.queries == 0) {
        throw DeviceError(fmt::format("{} is too little memory for a search, as cuBLAS needs {}",
                                      format_bytes(budget.usable()),
                                      format_bytes(cuda::cublas_margin)));
      }
      auto made = std::make_shared<cuda::DeviceSearch>(context, table, plan);
      observer.notify(Level::info, fmt::format("Searching on {}: {}, in {}", card.device, card.name,
                                               format_bytes(plan.bytes(table.dim))));
      return made;
    });
  });
  return [search, k](MatrixView queries) { return search->nearest_rows(queries, k); };
}

ResidentSearch make_resident_search(Backend& backend) {
  auto* const card = dynamic_cast<cuda::CudaBackend*>(&backend);
  if (card == nullptr || card->memory_plan().search.queries == 0) return {};
  const cuda::Current current = card->context()->enter();
  const MatrixView table = card->input_table();
  const auto search =
      std::make_shared<cuda::DeviceSearch>(card->context(), table, card->memory_plan().search);
  ResidentSearch resident{.most_words = card->memory_plan().search.queries};
  resident.answer = [=](const Analogies& analogies) {
    return search->best_analogy_rows(analogies);
  };
  if (!card->memory_plan().request.is_large()) return resident;
  resident.most_k = card->memory_plan().search.k;
  resident.nearest = [=](std::span<const std::uint32_t> rows, std::size_t k) {
    const std::vector<float> queries = card->word_vectors(rows);
    return search->nearest_rows({queries.data(), rows.size(), table.dim, table.dim}, k);
  };
  return resident;
}

}  // namespace w2v
