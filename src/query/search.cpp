#include "query/search.hpp"

#include <algorithm>
#include <limits>

#include "base/os/threads.hpp"
#include "model/vector_math.hpp"
#include "model/word_index.hpp"

namespace w2v {
namespace {

using cosine::tile_rows;

constexpr float below_any_score = -std::numeric_limits<float>::infinity();

bool ranks_before(const Match& a, const Match& b) {
  return a.cosine != b.cosine ? a.cosine > b.cosine : a.row < b.row;
}

/// Scores a table against queries. Each thread takes one run of rows, a tile at a time, in order.
class Scan {
 public:
  Scan(MatrixView table, MatrixView queries, unsigned threads)
      : table_(table), queries_(queries.rows), units_(queries.rows * table.dim) {
    for (std::size_t q = 0; q < queries.rows; ++q) {
      if (!all_finite(queries.row(q))) continue;  // counts as zero
      to_unit_length(queries.row(q), std::span(units_).subspan(q * table.dim, table.dim));
    }
    constexpr std::size_t products_worth_a_thread = 1 << 20;
    const std::size_t useful = table.rows * units_.size() / products_worth_a_thread;
    threads_ = std::clamp<std::size_t>(useful, 1, threads_or_default(threads));
  }

  unsigned threads() const { return threads_; }

  /// Calls `visit(thread, first_row, rows, scores)` with each tile's scores.
  template <class Visit>
  void run(Visit visit) const {
    run_threads(threads_, [&](unsigned thread) {
      std::vector<float> scores(queries_ * tile_rows);
      const std::size_t end = table_.rows * (thread + 1) / threads_;
      for (std::size_t first = table_.rows * thread / threads_; first < end; first += tile_rows) {
        const std::size_t rows = std::min(tile_rows, end - first);
        cosine::score_tile({table_.row(first).data(), rows, table_.stride},
                           {units_.data(), queries_, table_.dim}, table_.dim, scores.data());
        visit(thread, first, rows, scores.data());
      }
    });
  }

 private:
  MatrixView table_;
  std::size_t queries_;
  std::vector<float> units_;
  unsigned threads_;
};

/// Keeps the best `k` in a heap with the worst on top. Rows must come in order.
void keep_best(std::vector<Match>& heap, std::size_t k, std::size_t first_row,
               std::span<const float> scores) {
  float least = heap.size() < k ? below_any_score : heap.front().cosine;
  for (std::size_t r = 0; r < scores.size(); ++r) {
    if (scores[r] <= least) continue;
    if (heap.size() == k) {
      std::pop_heap(heap.begin(), heap.end(), ranks_before);
      heap.pop_back();
    }
    heap.push_back({static_cast<std::uint32_t>(first_row + r), scores[r]});
    std::push_heap(heap.begin(), heap.end(), ranks_before);
    if (heap.size() == k) least = heap.front().cosine;
  }
}

}  // namespace

std::vector<std::vector<Match>> nearest_rows(MatrixView table, MatrixView queries, std::size_t k,
                                             unsigned threads) {
  std::vector<std::vector<Match>> nearest(queries.rows);
  if (k == 0) return nearest;
  const Scan scan(table, queries, threads);
  std::vector heaps(scan.threads(), nearest);
  scan.run([&](unsigned thread, std::size_t first, std::size_t rows, const float* scores) {
    for (std::size_t q = 0; q < queries.rows; ++q) {
      keep_best(heaps[thread][q], k, first, {scores + q * tile_rows, rows});
    }
  });

  for (std::size_t q = 0; q < queries.rows; ++q) {
    std::vector<Match>& matches = nearest[q];
    for (const auto& part : heaps) matches.insert(matches.end(), part[q].begin(), part[q].end());
    std::sort(matches.begin(), matches.end(), ranks_before);
    matches.resize(std::min(k, matches.size()));
    for (Match& match : matches) match.cosine = std::clamp(match.cosine, -1.0F, 1.0F);
  }
  return nearest;
}

// A row's product with b - a + c is the same sum of its products with the three words. Questions
// share their words (the usual 19,544 have 905), so scoring words and then adding is far less work
// than scoring questions.
std::vector<std::uint32_t> best_analogy_rows(MatrixView table,
                                             std::span<const std::uint32_t> word_of_row,
                                             MatrixView words,
                                             std::span<const cosine::Offset> questions,
                                             unsigned threads) {
  const Scan scan(table, words, threads);
  std::vector best(scan.threads(), std::vector(questions.size(), Match{no_row, below_any_score}));
  std::vector bounds(scan.threads(), std::vector<float>(questions.size()));
  scan.run([&](unsigned thread, std::size_t first, std::size_t rows, const float* scores) {
    // Only an upper bound, since it counts the question's own words and a short tile's stale end.
    cosine::best_offset_scores(scores, questions, bounds[thread].data());
    for (std::size_t q = 0; q < questions.size(); ++q) {
      Match& match = best[thread][q];
      if (bounds[thread][q] <= match.cosine) continue;
      const cosine::Offset question = questions[q];
      for (std::size_t r = 0; r < rows; ++r) {
        const float score = cosine::offset_score(scores, question, r);
        if (score <= match.cosine) continue;
        const std::uint32_t word = word_of_row[first + r];
        if (word == question.a || word == question.b || word == question.c) continue;
        match = {static_cast<std::uint32_t>(first + r), score};
      }
    }
  });

  std::vector<std::uint32_t> answers;
  for (std::size_t q = 0; q < questions.size(); ++q) {
    Match match = best[0][q];
    for (const auto& part : best) match = std::min(match, part[q], ranks_before);
    answers.push_back(match.row);
  }
  return answers;
}

}  // namespace w2v
