#include "query/search.hpp"

#include <hwy/targets.h>

#include <algorithm>
#include <cmath>

#include "support/models.hpp"
#include "support/test.hpp"

namespace w2v::test {
namespace {

double plain_cosine(std::span<const float> a, std::span<const float> b) {
  double ab = 0, aa = 0, bb = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    ab += double{a[i]} * b[i];
    aa += double{a[i]} * a[i];
    bb += double{b[i]} * b[i];
  }
  return aa > 0 && bb > 0 ? ab / std::sqrt(aa) / std::sqrt(bb) : 0;
}

template <class Check>
void on_each_simd_target(Check check) {
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    INFO(hwy::TargetName(target));
    check();
  }
  hwy::SetSupportedTargetsForTest(0);
}

std::vector<std::uint32_t> rows_in(const std::vector<Match>& matches) {
  std::vector<std::uint32_t> rows;
  rows.reserve(matches.size());
  for (const Match& match : matches) rows.push_back(match.row);
  return rows;
}

}  // namespace

TEST_CASE("search agrees with a plain loop in double") {
  const std::size_t dim = GENERATE(1, 3, 16, 31, 100, 300);
  const std::size_t rows = 300, stride = dim + 2, k = 12;
  std::vector<float> values = normal_values(rows * stride, 1);
  for (std::size_t r = 0; r < rows; ++r) {
    const float scale = r % 50 == 0 ? 0 : r % 7 == 0 ? 1e30F : r % 5 == 0 ? 1e-30F : 1;
    for (std::size_t i = 0; i < stride; ++i) values[r * stride + i] *= i < dim ? scale : NAN;
  }
  const MatrixView table{values.data(), rows, dim, stride};
  const MatrixView queries{values.data(), GENERATE(11U, 53U), dim,
                           stride};  // as they lie, and packed
  on_each_simd_target([&] {
    const auto found = nearest_rows(table, queries, k);
    for (std::size_t q = 0; q < queries.rows; ++q) {
      std::vector<double> all(rows);
      for (std::size_t r = 0; r < rows; ++r) all[r] = plain_cosine(queries.row(q), table.row(r));
      std::vector<double> best = all;
      std::sort(best.rbegin(), best.rend());
      REQUIRE(found[q].size() == k);
      for (std::size_t i = 0; i < k; ++i) {
        REQUIRE(std::abs(found[q][i].cosine - best[i]) < 2e-6);
        REQUIRE(std::abs(all[found[q][i].row] - best[i]) < 2e-6);
      }
    }
  });
}

TEST_CASE("equal cosines go to the earlier row, on any number of threads") {
  const std::size_t rows = 9001, dim = 100;
  std::vector<float> values = normal_values(rows * dim, 2);
  const std::vector<std::uint32_t> twins{0, 127, 128, 4500, 9000};
  for (const std::size_t row : {127, 128, 4500, 9000}) {
    std::copy_n(values.data(), dim, values.data() + row * dim);
  }
  const MatrixView table{values.data(), rows, dim, dim};
  const MatrixView queries{values.data(), 5, dim, dim};
  const auto alone = nearest_rows(table, queries, 5, 1);
  CHECK(rows_in(alone[0]) == twins);
  const auto shared = nearest_rows(table, queries, 5, 3);
  for (std::size_t q = 0; q < queries.rows; ++q) CHECK(rows_in(shared[q]) == rows_in(alone[q]));
  CHECK(nearest_rows(table, queries, 0)[0].empty());
  CHECK(nearest_rows(queries, queries, SIZE_MAX)[0].size() == 5);
}

TEST_CASE("a query gets the same bits alone and among thousands") {
  const std::size_t rows = 2100, dim = 20;
  std::vector<float> values = normal_values(rows * dim, 4);
  std::copy_n(values.data(), dim, values.data() + 2000 * dim);
  values[9 * dim] = NAN;
  const MatrixView table{values.data(), rows, dim, dim};
  const auto together = nearest_rows(table, table, 4, GENERATE(2, 3));  // they divide either side
  for (std::size_t q = 0; q < rows; q += q < 10 ? 1 : 11) {
    const std::vector<Match> alone = nearest_rows(table, rows_from(table, q, 1), 4)[0];
    REQUIRE(rows_in(together[q]) == rows_in(alone));
    for (std::size_t i = 0; i < 4; ++i) REQUIRE(together[q][i].cosine == alone[i].cosine);
  }
}

TEST_CASE("analogies answered together agree with a plain loop") {
  const std::size_t rows = 2100, dim = 37;
  const std::uint32_t words = 50;
  const std::vector<float> values = normal_values(rows * dim, 3);
  const MatrixView table{values.data(), rows, dim, dim};
  std::vector<std::uint32_t> word_of_row(rows, no_row);
  for (std::uint32_t r = 0; r < 20 * words; ++r) word_of_row[r] = r % words;

  std::vector<Offset> questions;
  std::vector<std::uint32_t> expected;
  for (std::uint32_t a = 0; a < words; ++a) {
    const std::uint32_t b = (a + 7) % words, c = (3 * a + 1) % words;
    questions.push_back({a, b, c});
    std::pair<double, std::uint32_t> best{-4, no_row};
    for (std::uint32_t r = 0; r < rows; ++r) {
      if (word_of_row[r] == a || word_of_row[r] == b || word_of_row[r] == c) continue;
      const auto to = [&](std::size_t word) { return plain_cosine(table.row(word), table.row(r)); };
      best = std::max(best, {to(b) - to(a) + to(c), r});
    }
    expected.push_back(best.second);
  }
  on_each_simd_target([&] {
    CHECK(best_analogy_rows({table, word_of_row, {values.data(), words, dim, dim}, questions}, 3) ==
          expected);
  });
}

}  // namespace w2v::test
