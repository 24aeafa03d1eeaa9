// On whichever driver is found: a real one, or the emulator.
#include <random>

#include "backends/cuda/cards.hpp"
#include "conformance/trial.hpp"
#include "query/devices.hpp"
#include "sgd/batch.hpp"
#include "support/models.hpp"
#include "support/run.hpp"
#include "support/test.hpp"

namespace w2v::test {
namespace {

Options on_gpu() {
  return settled({.device = "cuda"});
}

/// A kernel that fails its self-test must not pass for the one that stands in for it.
std::unique_ptr<BatchBackend> make_gpu_with(const Options& options, const TrainingPlan& plan,
                                            Weights& weights) {
  MessageLog log;
  auto backend = CudaStart(options).make_backend(plan, weights, options, log);
  REQUIRE_THAT(log.warnings, !ContainsSubstring("self-test"));
  return backend;
}

std::unique_ptr<BatchBackend> make_gpu(const TrainingPlan& plan, Weights& weights) {
  return make_gpu_with(on_gpu(), plan, weights);
}

/// Only the want of a card is a reason to skip. One that then misbehaves fails the test.
std::string why_no_gpu() {
  for (const bool opens_card : {false, true}) {
    try {
      check_cuda_device(on_gpu(), opens_card);
    } catch (const DeviceError& error) {
      if (opens_card) REQUIRE_THAT(error.what(), !ContainsSubstring("failed with"));
      return error.what();
    }
  }
  return "";
}

/// The classic rule only feeds the kernel other numbers, so some of the shapes suffice for it.
void check_both_rules(std::vector<Shape> shapes) {
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    check_conformance(shapes[i], make_gpu);
    shapes[i].is_classic = true;
    if (i % 7 == 0) check_conformance(shapes[i], make_gpu);
  }
}

}  // namespace

TEST_CASE("the GPU matches the reference", "[gpu]") {
  if (const std::string reason = why_no_gpu(); !reason.empty()) W2V_SKIP(reason);
  check_both_rules(conformance_shapes());
}

TEST_CASE("the GPU matches the reference with CBOW and subwords", "[gpu]") {
  if (const std::string reason = why_no_gpu(); !reason.empty()) W2V_SKIP(reason);
  check_both_rules(method_shapes());
}

TEST_CASE("the GPU matches the reference at every dim", "[.every-dim]") {
  if (const std::string reason = why_no_gpu(); !reason.empty()) W2V_SKIP(reason);
  for (std::uint32_t dim = 1; dim <= 1024; ++dim) {
    check_conformance({.dim = dim, .window = 5, .negative = 5, .line_lengths = {21, 3}}, make_gpu);
  }
}

TEST_CASE("many teams take every block once, and lose no step", "[gpu][order]") {
  if (const std::string reason = why_no_gpu(); !reason.empty()) W2V_SKIP(reason);
  check_concurrent_conformance({100, 5, 5}, make_gpu);
  check_concurrent_conformance({.dim = 40, .window = 20, .negative = 4, .is_classic = true},
                               make_gpu);
  check_concurrent_conformance({.dim = 40, .window = 5, .negative = 5, .has_bags = true}, make_gpu);
}

// Not to the bit: the steps of a word that repeats in a block are added in any order.
TEST_CASE("paged rows give what resident ones do", "[gpu][order]") {
  if (const std::string reason = why_no_gpu(); !reason.empty()) W2V_SKIP(reason);
  Options options = on_gpu();
  options.dim = 20;
  options.model = GENERATE(Architecture::skipgram, Architecture::cbow);
  // Few enough tokens for one block in flight, among 60,000 words of which most never occur.
  std::vector<std::uint64_t> counts(60'000);
  std::vector<std::uint32_t> words;
  for (std::uint32_t word = 0; word < counts.size(); word += 149)
    counts[words.emplace_back(word)] = 1 + word % 7;
  options.sample = 0;
  const TrainingPlan plan(counts, options);

  const auto train = [&](std::uint64_t cap) {
    options.gpu_memory = cap;
    Weights weights(plan.objective.shapes());
    plan.randomize(weights, 1, 1);
    const auto backend = make_gpu_with(options, plan, weights);
    CHECK(backend->facts().is_paged == (cap > 0));
    // Launches are a few spans each, and all draw on the same 403 words.
    std::mt19937 random(2);
    std::vector<std::uint32_t> line(24);
    for (std::uint32_t i = 0; i < 40; ++i) {
      for (std::uint32_t& token : line) token = words[random() % words.size()];
      Batch batch;
      batch.begin_span(std::uint64_t{i} * max_span_tokens, {0.2F, 0.5F, 0.2F});
      batch.add_line(line);
      backend->submit(0, batch.view());
      if (i == 24) backend->wait();
    }
    backend->wait();
    backend->read_weights();
    std::vector<float> floats(weights.input.floats().begin(), weights.input.floats().end());
    floats.insert(floats.end(), weights.output.floats().begin(), weights.output.floats().end());
    return floats;
  };
  const std::vector<float> resident = train(0);
  CHECK(std::abs(resident[(counts.size() + words.back()) * 32]) > 1e-3);
  CHECK(largest_difference(train(2 * counts.size() * 32 * sizeof(float) / 4), resident) < 3e-5);
}

TEST_CASE("the GPU finds the neighbours that the host does", "[gpu][order]") {
  if (const std::string reason = why_no_gpu(); !reason.empty()) W2V_SKIP(reason);
  // More than one tile of rows and of queries, a padded stride, a zero row, a huge one, and a tie.
  const std::size_t rows = 4500, dim = 21, stride = 24, k = 9;
  std::vector<float> values = normal_values(rows * stride, 3);
  std::fill_n(&values[5 * stride], dim, 0);
  std::copy_n(&values[1 * stride], dim, &values[4400 * stride]);
  for (float& x : std::span(values).subspan(7 * stride, dim)) x *= 1e30F;
  const MatrixView table{values.data(), rows, dim, stride};
  const MatrixView queries = rows_from(table, 0, 2100);

  NearestRows search;
  try {
    search = make_cuda_search(table, k, on_gpu(), no_observer());
  } catch (const DeviceError& error) {
    if (std::string_view(error.what()).ends_with("cuBLAS is not installed")) W2V_SKIP(error.what());
    throw;
  }
  const auto found = search(queries);
  const auto expected = nearest_rows(table, queries, k, 1);
  for (std::size_t q = 0; q < queries.rows; ++q) {
    CAPTURE(q);
    REQUIRE(found[q].size() == k);
    for (std::size_t i = 0; i < k; ++i) {
      REQUIRE(found[q][i].cosine == Approx(expected[q][i].cosine).margin(1e-5));
      // Only rows that all but tie may change places.
      const auto near = [&](std::size_t j) {
        return j >= k || std::abs(expected[q][j].cosine - expected[q][i].cosine) < 1e-5;
      };
      if (q == 1 || q == 5 || !(near(i + 1) || (i > 0 && near(i - 1)))) {
        REQUIRE(found[q][i].row == expected[q][i].row);
      }
    }
  }
}

TEST_CASE("a report finds on the GPU the neighbours that the host does", "[gpu][order]") {
  if (const std::string reason = why_no_gpu(); !reason.empty()) W2V_SKIP(reason);
  Options options = on_gpu();
  options.dim = 250;
  const TrainingPlan plan(std::vector<std::uint64_t>(4100, 1), options);
  Weights weights(plan.objective.shapes());
  weights.randomize(3, 1);
  std::vector<std::uint32_t> rows;  // more than are taken at a time
  for (std::uint32_t row = 0; row < 4100; row += 230) rows.push_back(row);
  const std::vector<float> queries = gather_rows(weights.input.view(), rows);
  const auto expected =
      nearest_rows(weights.input.view(), {queries.data(), rows.size(), 250, 250}, 9, 1);

  const auto backend = make_gpu_with(options, plan, weights);
  std::ranges::fill(weights.input.floats(), 0);  // from here on, only the device has the rows
  const auto found = TrainingSearch(*backend, weights, 1, no_observer()).nearest(rows, 9);
  for (std::size_t i = 0; i < 9 * rows.size(); ++i) {
    REQUIRE(found.at(i / 9).at(i % 9).row == expected[i / 9][i % 9].row);
    REQUIRE(found[i / 9][i % 9].cosine == Approx(expected[i / 9][i % 9].cosine).margin(1e-5));
  }
}

TEST_CASE("the GPU answers analogies as the host does", "[gpu][order]") {
  if (const std::string reason = why_no_gpu(); !reason.empty()) W2V_SKIP(reason);
  Options options = on_gpu();
  options.dim = 21;
  options.eval = {"questions"};
  const TrainingPlan plan(std::vector<std::uint64_t>(9000, 1), options);
  Weights weights(plan.objective.shapes());
  weights.randomize(3, 1);
  constexpr std::uint32_t words = 50;
  std::vector<std::uint32_t> word_of_row(8500, no_row);
  for (std::uint32_t r = 0; r < word_of_row.size(); r += r < words ? 1 : 3)
    word_of_row[r] = r % words;
  std::vector<Offset> questions;
  for (std::uint32_t i = 0; i < 300; ++i)
    questions.push_back({i % words, i / 6, (3 * i + 1) % words});
  const Analogies analogies{rows_from(weights.input.view(), 0, word_of_row.size()), word_of_row,
                            rows_from(weights.input.view(), 0, words), questions};
  const std::vector<std::uint32_t> expected = best_analogy_rows(analogies);

  MessageLog log;
  const auto backend = CudaStart(options).make_backend(plan, weights, options, log);
  // From here on, only the device has these rows.
  for (std::size_t r = words; r < 9000; ++r) std::ranges::fill(weights.input.row(r), 0);
  const std::vector<std::uint32_t> found =
      TrainingSearch(*backend, weights, 1, log).answer(analogies);
  CHECK(found == expected);
}

}  // namespace w2v::test
