#include "backends/cuda/probe/self_test.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "backends/cuda/run/pipeline.hpp"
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

/// One tile of the window rule, for contexts that are all different words. Returns its loss.
double step_on_host(std::span<const std::uint32_t> contexts, std::span<const std::uint32_t> targets,
                    bool has_centre, float learning_rate, Weights& weights) {
  std::vector<std::vector<float>> before;
  for (const std::uint32_t word : targets) {
    before.emplace_back(weights.output.row(word).begin(), weights.output.row(word).end());
  }
  double loss = 0;
  for (const std::uint32_t context : contexts) {
    const std::span<float> row = weights.input.row(context);
    const std::vector<float> x(row.begin(), row.end());
    for (std::size_t t = 0; t < targets.size(); ++t) {
      const double label = has_centre && t == 0 ? 1 : -1;
      const double z = label * std::inner_product(x.begin(), x.end(), before[t].begin(), 0.0);
      const double g = learning_rate * label / (1 + std::exp(z));
      loss += std::log1p(std::exp(-z));
      for (std::size_t d = 0; d < x.size(); ++d) {
        row[d] += g * before[t][d];
        weights.output.row(targets[t])[d] += g * x[d];
      }
    }
  }
  return loss;
}

LossSum train_on_host(const Objective& objective, const Span& span, const std::uint32_t* tokens,
                      Weights& weights) {
  const Rule& rule = objective.rule();
  std::vector<std::uint32_t> drawn(span.length * rule.targets());
  objective.draw_targets(span, tokens, drawn.data());
  LossSum total;
  for (std::uint32_t centre = 0; centre < span.length; ++centre) {
    const Bits128 bits = philox(rule.seed, span.position + centre, 0, w2v::Stream::window);
    const Contexts window(centre, rule.radius(bits.word[0]), span.length);
    std::vector<std::uint32_t> contexts(window.size());
    for (std::uint32_t c = 0; c < window.size(); ++c) contexts[c] = tokens[window[c]];
    total.pairs += window.size();
    for (std::uint32_t first = 0; first < rule.targets(); first += tile_targets) {
      std::vector<std::uint32_t> targets;
      for (std::uint32_t k = first; k < std::min(first + tile_targets, rule.targets()); ++k) {
        const std::uint32_t word = drawn[centre * rule.targets() + k];
        if (k == 0 || word != tokens[centre]) targets.push_back(word);
      }
      for (std::uint32_t c = 0; c < window.size(); c += tile_contexts) {
        const auto some =
            std::span(contexts).subspan(c, std::min(tile_contexts, window.size() - c));
        total.loss += step_on_host(some, targets, first == 0, span.learning_rate, weights);
      }
    }
  }
  return total;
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
  // No word repeats, so both kernels' rules give the same.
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
  const LossSum host_loss = train_on_host(job.objective, span, tokens.data(), host);

  expect_close("the number of pairs", device_loss.pairs, host_loss.pairs);
  expect_close("the loss", device_loss.loss, host_loss.loss);
  for (std::size_t i = 0; i < host.input.floats().size(); ++i) {
    expect_close("an input weight", device.input.floats()[i], host.input.floats()[i]);
    expect_close("an output weight", device.output.floats()[i], host.output.floats()[i]);
  }
}

}  // namespace w2v::cuda
