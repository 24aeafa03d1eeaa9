#include "sgd/objective.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace w2v {

Objective::Objective(std::span<const std::uint64_t> counts, const Subsampling& subsampling,
                     const Options& options, double contexts)
    : rule_(rule_for(options, contexts)),
      noise_(counts, options.ns_exponent),
      token_shares_(subsampling.shares),
      contexts_(contexts) {}

// Shared negatives add noise, which grows with the rate and with the negatives that a token should
// meet, and falls as K grows. The decay takes some of it out again. docs/performance.md has the
// measurements behind both.
Rule Objective::rule_for(const Options& options, double contexts) {
  const double noise = std::min(options.lr / 0.05, 1.0);
  const double wanted = options.negative * std::max(2.4, noise * contexts * 2 / 3);
  return {.dim = options.dim,
          .window = options.window,
          .negative = options.negative,
          .fixed_window = options.fixed_window,
          .seed = options.seed,
          .shared_negatives =
              4 * static_cast<std::uint32_t>(std::clamp(std::round(wanted / 4), 1.0, 64.0)),
          .output_decay = static_cast<float>(0.008 * noise)};
}

double Objective::contexts_in_line(const Options& options, std::uint32_t length) {
  double contexts = 0;
  for (std::uint32_t gap = 1; gap <= options.window && gap < length; ++gap) {
    const double in_reach =
        options.fixed_window ? 1 : (options.window - gap + 1.0) / options.window;
    contexts += 2 * (length - gap) * in_reach;
  }
  return contexts;
}

double Objective::contexts_in_prose(const Options& options) {
  return options.fixed_window ? 2.0 * options.window : options.window + 1.0;
}

double Objective::untrained_loss() const {
  return rule_.targets() * std::numbers::ln2;
}

double Objective::target_rate(std::uint32_t word) const {
  return token_shares_[word] + double{noise_.shares[word]} * rule_.negative;
}

PerTable Objective::products(std::uint32_t row) const {
  return {contexts_ * token_shares_[row] * rule_.targets(), contexts_ * target_rate(row)};
}

PerTable Objective::hits(std::uint32_t row, double tokens) const {
  return {tokens * token_shares_[row] * contexts_, tokens * target_rate(row) * contexts_ / 6};
}

double Objective::traffic_share(std::size_t rows) const {
  const auto sum = [&](const std::vector<float>& shares) {
    return std::accumulate(shares.begin(), shares.begin() + rows, 0.0);
  };
  return (2 * sum(token_shares_) + rule_.negative * sum(noise_.shares)) / (rule_.negative + 2);
}

std::uint64_t Objective::most_tiles() const {
  const std::uint64_t contexts = std::min<std::uint64_t>(2ULL * rule_.window, max_span_tokens - 1);
  return (contexts + tile_contexts - 1) / tile_contexts *
         ((rule_.targets() + tile_targets - 1) / tile_targets);
}

void Objective::draw_targets(const Span& span, const std::uint32_t* tokens,
                             std::uint32_t* targets) const {
  for (std::uint32_t i = 0; i < span.length; ++i) {
    Bits128 bits = philox(rule_.seed, span.position + i, 0, Stream::window);
    *targets++ = tokens[i];
    for (std::uint32_t k = 1; k <= rule_.negative; ++k) {
      if (k % 4 == 0) bits = philox(rule_.seed, span.position + i, k / 4, Stream::window);
      *targets++ = negative_word(negatives(), bits.word[k % 4]);
    }
  }
}

}  // namespace w2v
