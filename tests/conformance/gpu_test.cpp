// Linked once with the real CUDA runtime, and once with the emulator.
#include <random>

#include "backends/cuda/cards.hpp"
#include "conformance/trial.hpp"
#include "support/test.hpp"

namespace w2v::test {
namespace {

Options on_gpu() {
  Options options;
  options.device = "cuda";
  return options;
}

std::unique_ptr<Backend> make_gpu(const Job& job, Weights& weights) {
  return make_cuda_backend(job, weights, on_gpu(), no_observer());
}

/// Only the want of a card is a reason to skip. One that then misbehaves fails the test.
std::string why_no_gpu() {
  try {
    check_cuda_device(on_gpu());
    return "";
  } catch (const DeviceError& error) {
    return error.what();
  }
}

}  // namespace

TEST_CASE("the GPU matches the reference", "[gpu]") {
  if (const std::string reason = why_no_gpu(); !reason.empty()) W2V_SKIP(reason);
  for (const Shape& shape : conformance_shapes()) check_conformance(shape, make_gpu);
}

TEST_CASE("many warps take every window once, and lose no step", "[gpu]") {
  if (const std::string reason = why_no_gpu(); !reason.empty()) W2V_SKIP(reason);
  check_concurrent_conformance({100, 5, 5}, make_gpu);
  check_concurrent_conformance({40, 7, 8}, make_gpu);
}

TEST_CASE("paged rows give what resident ones do, bit for bit", "[gpu]") {
  if (const std::string reason = why_no_gpu(); !reason.empty()) W2V_SKIP(reason);
  Options options = on_gpu();
  options.dim = 20;
  options.window = GENERATE(5, 6);
  // Few enough tokens for one window in flight, among 60,000 words of which most never occur.
  std::vector<std::uint64_t> counts(60'000);
  std::vector<std::uint32_t> words;
  for (std::uint32_t word = 0; word < counts.size(); word += 149)
    counts[words.emplace_back(word)] = 1;
  const Job job(counts, options);

  const auto train = [&](std::uint64_t cap) {
    options.gpu_memory = cap;
    Weights weights(job.objective.shapes());
    weights.randomize(1, 1);
    const auto backend = make_cuda_backend(job, weights, options, no_observer());
    CHECK((backend->description().find("resident") != std::string::npos) == (cap > 0));
    // Launches are a few spans each, and all draw on the same 403 words.
    std::mt19937 random(2);
    std::vector<std::uint32_t> tokens(90);
    for (std::uint32_t i = 0; i < 40; ++i) {
      for (std::uint32_t& token : tokens) token = words[random() % words.size()];
      const Span span{std::uint64_t{i} * max_span_tokens, 0, 90, 0.2F};
      backend->submit(0, {tokens.data(), &span, 1});
      if (i == 24) backend->wait();
    }
    const double loss = backend->wait().loss;
    backend->read_weights();
    const auto in = weights.input.floats();
    const auto out = weights.output.floats();
    return std::tuple(static_cast<float>(loss), std::vector(in.begin(), in.end()),
                      std::vector(out.begin(), out.end()));
  };
  const auto resident = train(0);
  CHECK(std::get<2>(resident)[std::size_t{words.back()} * 32] != 0);
  CHECK((train(2 * counts.size() * 32 * sizeof(float) / 4) == resident));
}

TEST_CASE("the GPU finds the neighbours that the host does", "[gpu]") {
  if (const std::string reason = why_no_gpu(); !reason.empty()) W2V_SKIP(reason);
  // More than one tile of rows and of queries, a padded stride, a zero row, and a tie.
  Options options = on_gpu();
  options.dim = 21;
  const Job job(std::vector<std::uint64_t>(17'000, 1), options);
  Weights weights(job.objective.shapes());
  weights.randomize(3, 1);
  std::ranges::fill(weights.input.row(5), 0);
  std::ranges::copy(weights.input.row(1), weights.input.row(2).begin());
  std::vector<std::uint32_t> rows{1, 5, 16'999};
  for (std::uint32_t row = 100; rows.size() < 19; row += 997) rows.push_back(row);

  MessageLog log;
  const auto backend = make_cuda_backend(job, weights, options, log);
  const auto found = backend->nearest(rows, 9);
  if (log.notes.find("cuBLAS is not installed") != std::string::npos) W2V_SKIP(log.notes);
  CHECK(log.notes.empty());
  const auto expected = nearest_on_host(weights.input.view(), rows, 9, 1);
  for (std::size_t q = 0; q < rows.size(); ++q) {
    REQUIRE(found[q].size() == 9);
    for (std::size_t i = 0; i < 9; ++i) {
      CAPTURE(q, i);
      CHECK(found[q][i].row == expected[q][i].row);
      CHECK(found[q][i].cosine == Approx(expected[q][i].cosine).margin(1e-5));
    }
  }
}

}  // namespace w2v::test
