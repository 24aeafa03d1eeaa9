#include "backends/cuda/probe/self_test.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "backends/cuda/run/pipeline.hpp"
#include "kernels/cpu/skipgram.hpp"
#include "sgd/backend.hpp"

namespace w2v::cuda {
namespace {

/// Rows of about unit length, so that every step is far larger than the tolerance.
Weights test_weights(std::uint32_t rows, std::uint32_t dim) {
  Weights weights({rows, rows, dim});
  RandomSequence random(0, 0, w2v::Stream::weights);
  const float scale = 0x1p-30F / std::sqrt(static_cast<float>(dim));
  for (std::size_t r = 0; r < rows; ++r) {
    for (Table* table : {&weights.input, &weights.output}) {
      for (float& x : table->row(r)) x = scale * static_cast<std::int32_t>(random.next());
    }
  }
  return weights;
}

void expect_close(const char* what, double device, double host) {
  if (std::abs(device - host) <= 1e-4 * std::max(1.0, std::abs(host))) return;  // NaN is not
  throw DeviceError(
      fmt::format("it failed the self-test: {} is {} on the GPU and {} on the CPU; "
                  "suspect overclocking, the driver or the card itself",
                  what, device, host));
}

}  // namespace

void self_test(const Rule& rule, const Kernel& kernel, std::uint64_t rows) {
  // No word repeats, so both kernels' rules give what the CPU's does.
  std::vector<std::uint32_t> tokens(std::min<std::uint64_t>(rows, 24));
  std::iota(tokens.begin(), tokens.end(), 0);
  const Span span{0, 0, static_cast<std::uint32_t>(tokens.size()), 0.05F};
  const BatchView batch{tokens.data(), &span, 1};

  Options shape;
  shape.dim = rule.dim;
  shape.window = std::min(rule.window, 7U);  // two tiles each way are enough
  shape.negative = std::min(rule.negative, 7U);
  const Job job(std::vector<std::uint64_t>(tokens.size(), 1), shape);

  Weights device = test_weights(tokens.size(), rule.dim);
  Pipeline pipeline(job.objective, device, kernel, {{tokens.size(), rule.dim}, max_span_tokens},
                    {});
  pipeline.submit(batch);
  const LossSum device_loss = pipeline.wait();
  pipeline.download(tokens.size());

  Weights host = test_weights(tokens.size(), rule.dim);
  cpu::Scratch scratch;
  const LossSum host_loss = cpu::train_batch(
      {job.objective.rule(), {host.input.racy()}, {host.output.racy()}, job.objective.negatives()},
      batch, scratch);

  expect_close("the number of pairs", device_loss.pairs, host_loss.pairs);
  expect_close("the loss", device_loss.loss, host_loss.loss);
  for (std::size_t i = 0; i < host.input.floats().size(); ++i) {
    expect_close("an input weight", device.input.floats()[i], host.input.floats()[i]);
    expect_close("an output weight", device.output.floats()[i], host.output.floats()[i]);
  }
}

}  // namespace w2v::cuda
