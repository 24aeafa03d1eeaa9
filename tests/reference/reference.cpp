#include "reference/reference.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace w2v::reference {
double dot(const Row& x, const Row& y) {
  return std::inner_product(x.begin(), x.end(), y.begin(), 0.0);
}

void add_scaled(Row& to, double scale, const Row& from) {
  for (std::size_t d = 0; d < to.size(); ++d) to[d] += scale * from[d];
}

double uniform(const Rule& rule, std::uint64_t position, std::uint32_t k) {
  return std::ldexp(philox(rule.seed, position, k / 4, Stream::window).word[k % 4], -32);
}

std::uint32_t pick(AliasTable negatives, double draw) {
  double bucket = 0;
  const double coin = std::modf(draw * static_cast<double>(negatives.size), &bucket);
  const AliasEntry& entry = negatives.entries[static_cast<std::size_t>(bucket)];
  return coin < std::ldexp(entry.threshold, -32) ? static_cast<std::uint32_t>(bucket) : entry.alias;
}

namespace {

/// `rows[i]` is where the input row of the span's token i is kept.
LossSum train_window(const std::vector<Row*>& rows, int centre, std::uint32_t centre_word,
                     const Span& span, const Rule& rule, AliasTable negatives,
                     std::vector<Row>& output) {
  const std::uint64_t position = span.position + centre;
  const int radius = rule.fixed_window
                         ? static_cast<int>(rule.window)
                         : 1 + static_cast<int>(uniform(rule, position, 0) * rule.window);
  std::vector<Row*> contexts;
  for (int i = 0; i < std::ssize(rows); ++i) {
    if (i != centre && std::abs(i - centre) <= radius) contexts.push_back(rows[i]);
  }

  LossSum total{0, static_cast<double>(contexts.size())};
  for (std::uint32_t first = 0; first <= rule.negative; first += 6) {
    std::vector<Target> targets;
    if (first == 0) targets.push_back({centre_word, +1});
    for (std::uint32_t k = std::max(first, 1U); k < first + 6 && k <= rule.negative; ++k) {
      const std::uint32_t word = pick(negatives, uniform(rule, position, k));
      if (word != centre_word) targets.push_back({word, -1});
    }
    for (std::size_t c = 0; c < contexts.size(); c += 10) {
      const std::vector<Row*> ten(contexts.begin() + c,
                                  contexts.begin() + std::min(c + 10, contexts.size()));
      total.loss += step_tile(ten, targets, output, span.learning_rate);
    }
  }
  return total;
}

}  // namespace

double loss(const Row& x, const Row& y, double label) {
  return std::log1p(std::exp(-label * dot(x, y)));
}

double step_tile(const std::vector<Row*>& contexts, const std::vector<Target>& targets,
                 std::vector<Row>& output, double learning_rate) {
  std::vector<Row> y;
  y.reserve(targets.size());
  for (const Target& target : targets) y.push_back(output[target.word]);

  double total = 0;
  std::vector<Row> g(contexts.size());
  for (std::size_t c = 0; c < contexts.size(); ++c) {
    for (std::size_t t = 0; t < targets.size(); ++t) {
      const double label = targets[t].label;
      total += loss(*contexts[c], y[t], label);
      g[c].push_back(learning_rate * label / (1 + std::exp(label * dot(*contexts[c], y[t]))));
    }
  }
  for (std::size_t c = 0; c < contexts.size(); ++c) {
    const Row x = *contexts[c];
    for (std::size_t t = 0; t < targets.size(); ++t) {
      add_scaled(*contexts[c], g[c][t], y[t]);
      add_scaled(output[targets[t].word], g[c][t], x);
    }
  }
  return total;
}

LossSum train(Tables& tables, const Rule& rule, AliasTable negatives, BatchView batch,
              Repeats repeats) {
  LossSum total;
  for (std::uint32_t s = 0; s < batch.span_count; ++s) {
    const Span& span = batch.spans[s];
    const std::uint32_t* words = batch.tokens + span.begin;
    const int length = static_cast<int>(span.length);
    const bool copying = repeats == Repeats::private_copies;
    std::vector<Row> originals(length);
    std::vector<Row> copies(length);
    std::vector<Row*> rows(length);
    for (int i = 0; i < length; ++i) rows[i] = copying ? &copies[i] : &tables.input[words[i]];
    const auto inside = [&](int i) { return i >= 0 && i < length; };

    for (int centre = -6; centre < length + 5; ++centre) {
      if (const int i = centre + 6; copying && inside(i)) {
        copies[i] = originals[i] = tables.input[words[i]];
      }
      if (inside(centre)) {
        total += train_window(rows, centre, words[centre], span, rule, negatives, tables.output);
      }
      if (const int i = centre - 5; copying && inside(i)) {
        add_scaled(tables.input[words[i]], 1, copies[i]);
        add_scaled(tables.input[words[i]], -1, originals[i]);
      }
    }
  }
  return total;
}

}  // namespace w2v::reference
