#include "query/search.hpp"

#include <algorithm>
#include <atomic>
#include <limits>

#include "os/memory.hpp"
#include "os/threads.hpp"
#include "text/word_index.hpp"
#include "w2v/error.hpp"

namespace w2v {
namespace {

using cosine::tile_rows;

constexpr float below_any_score = -std::numeric_limits<float>::infinity();

cosine::Rows rows_of(MatrixView view) {
  return {view.data, view.rows, view.stride};
}

/// Scores a table against queries. Each thread takes one run of rows, a tile at a time, in order.
class Scan {
 public:
  Scan(MatrixView table, MatrixView queries, unsigned threads, std::function<bool()> gives_up = {})
      : gives_up_(std::move(gives_up)),
        table_(table),
        units_(unit_rows(queries)),
        queries_{units_.data(), queries.rows, table.dim, table.dim} {
    constexpr std::size_t products_worth_a_thread = 1 << 20;
    const std::size_t useful = table.rows * units_.size() / products_worth_a_thread;
    threads_ = std::clamp<std::size_t>(useful, 1, threads_or_default(threads));
  }

  unsigned threads() const { return threads_; }
  /// Copying a tile costs about as much as this many queries save by it.
  bool packs() const { return queries_.rows >= 24; }

  /// Calls `visit(thread, first_row, rows, first_query, scores)` with each tile's scores, for
  /// `together` queries at a time.
  template <class Visit>
  void run(std::size_t together, Visit visit) const {
    const std::size_t dim = table_.dim;
    std::atomic<bool> given_up = false;
    run_threads(threads_, [&](unsigned thread) {
      std::vector<float> scores(together * tile_rows);
      Buffer<float> packed = packs() ? Buffer<float>(tile_rows * dim) : Buffer<float>();
      const std::size_t end = table_.rows * (thread + 1) / threads_;
      for (std::size_t first = table_.rows * thread / threads_; first < end; first += tile_rows) {
        if (thread == 0 && gives_up_ && gives_up_()) given_up = true;
        if (given_up) throw Stopped("The search was given up.");
        const cosine::Rows tile =
            rows_of(rows_from(table_, first, std::min(tile_rows, end - first)));
        if (packs()) cosine::pack_tile(tile, dim, packed.data());
        for (std::size_t q = 0; q < queries_.rows; q += together) {
          const cosine::Rows some = rows_of(rows_from(queries_, q, together));
          packs() ? cosine::score_packed(packed.data(), some, dim, scores.data())
                  : cosine::score_tile(tile, some, dim, scores.data());
          visit(thread, first, tile.count, q, scores.data());
        }
      }
    });
  }

 private:
  std::function<bool()> gives_up_;
  MatrixView table_;
  std::vector<float> units_;
  MatrixView queries_;
  unsigned threads_;
};

/// The best `k` so far. Rows must come in order.
struct Best {
  std::vector<Match> heap;  // with the worst on top
  float least = below_any_score;

  void add(std::size_t k, std::size_t first_row, std::size_t rows, const float* scores) {
    const auto order = [](const Match& a, const Match& b) { return ranks_before(a, b); };
    for (std::size_t r = 0; (r = cosine::next_above(scores, r, least)) < rows; ++r) {
      if (heap.size() == k) {
        std::pop_heap(heap.begin(), heap.end(), order);
        heap.pop_back();
      }
      heap.push_back({static_cast<std::uint32_t>(first_row + r), scores[r]});
      std::push_heap(heap.begin(), heap.end(), order);
      if (heap.size() == k) least = heap.front().cosine;
    }
  }
};

/// The threads divide the table.
std::vector<std::vector<Match>> scan_nearest(MatrixView table, MatrixView queries, std::size_t k,
                                             unsigned threads) {
  constexpr std::size_t together = 24;  // they and their scores fit the first-level cache
  const Scan scan(table, queries, threads);
  std::vector best(scan.threads(), std::vector<Best>(queries.rows));
  scan.run(together, [&](unsigned thread, std::size_t first, std::size_t rows,
                         std::size_t first_query, const float* scores) {
    for (std::size_t q = 0; q < std::min(together, queries.rows - first_query); ++q) {
      best[thread][first_query + q].add(k, first, rows, scores + q * tile_rows);
    }
  });

  std::vector<std::vector<Match>> nearest(queries.rows);
  for (std::size_t q = 0; q < queries.rows; ++q) {
    std::vector<Match>& matches = nearest[q];
    for (const auto& part : best) {
      matches.insert(matches.end(), part[q].heap.begin(), part[q].heap.end());
    }
    keep_first(matches, k);
  }
  return scan.packs() ? rescored(table, queries, std::move(nearest)) : nearest;
}

}  // namespace

std::size_t queries_at_once(std::size_t k, unsigned threads) {
  constexpr std::size_t most_matches = 1 << 22;
  return std::clamp<std::size_t>(most_matches / k, 1, 2048 * threads_or_default(threads));
}

void keep_first(std::vector<Match>& matches, std::size_t k) {
  const auto last = matches.begin() + std::min(k, matches.size());
  std::ranges::partial_sort(matches, last, [](auto a, auto b) { return ranks_before(a, b); });
  matches.erase(last, matches.end());
  for (Match& match : matches) match.cosine = std::clamp(match.cosine, -1.0F, 1.0F);
}

std::vector<std::vector<Match>> rescored(MatrixView table, MatrixView queries,
                                         std::vector<std::vector<Match>> nearest) {
  for (std::size_t q = 0; q < queries.rows; ++q) {
    const std::vector<float> unit = unit_rows(rows_from(queries, q, 1));
    for (Match& match : nearest[q]) {
      cosine::score_tile(rows_of(rows_from(table, match.row, 1)), {unit.data(), 1, table.dim},
                         table.dim, &match.cosine);
    }
    keep_first(nearest[q], nearest[q].size());
  }
  return nearest;
}

std::vector<std::vector<Match>> nearest_rows(MatrixView table, MatrixView queries, std::size_t k,
                                             unsigned threads) {
  std::vector<std::vector<Match>> nearest(queries.rows);
  if (k == 0 || queries.rows == 0) return nearest;
  constexpr std::size_t queries_worth_a_pass = 1024;
  threads = threads_or_default(threads);
  if (queries.rows < queries_worth_a_pass * threads)
    return scan_nearest(table, queries, k, threads);

  // With so many, the threads divide the queries instead, and each query needs only one heap.
  const std::size_t share = (queries.rows + threads - 1) / threads;
  run_threads(threads, [&](unsigned thread) {
    const std::size_t first = std::min(thread * share, queries.rows);
    auto part = scan_nearest(table, rows_from(queries, first, share), k, 1);
    std::move(part.begin(), part.end(), nearest.begin() + first);
  });
  return nearest;
}

// A row's product with b - a + c is the same sum of its products with the three words. Questions
// share their words (the usual 19,544 have 905), so scoring words and then adding is far less work
// than scoring questions.
std::vector<std::uint32_t> best_analogy_rows(const Analogies& analogies, unsigned threads) {
  const std::span<const Offset> questions = analogies.questions;
  const Scan scan(analogies.table, analogies.words, threads, analogies.gives_up);
  std::vector best(scan.threads(), std::vector(questions.size(), Match{no_row, below_any_score}));
  std::vector bounds(scan.threads(), std::vector<float>(questions.size()));
  scan.run(analogies.words.rows, [&](unsigned thread, std::size_t first, std::size_t rows,
                                     std::size_t /*first_query*/, const float* scores) {
    // Only an upper bound, since it counts the question's own words and a short tile's stale end.
    cosine::best_offset_scores(scores, questions, bounds[thread].data());
    for (std::size_t q = 0; q < questions.size(); ++q) {
      Match& match = best[thread][q];
      if (bounds[thread][q] <= match.cosine) continue;
      const Offset question = questions[q];
      for (std::size_t r = 0; r < rows; ++r) {
        const float score = cosine::offset_score(scores, question, r);
        if (score <= match.cosine) continue;
        const std::uint32_t word = analogies.word_of_row[first + r];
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
