// The seam for the rule. Whatever the host must know of what is optimized, it asks here. The
// kernels get the same as plain data: a `Rule` and an `AliasTable`.
#pragma once

#include "kernels/common/rule.hpp"
#include "sgd/sampling.hpp"
#include "sgd/weights.hpp"
#include "w2v/options.hpp"

namespace w2v {

/// An amount for a row of each table.
struct PerTable {
  double input;
  double output;
};

/// Skip-gram with negative sampling.
class Objective {
 public:
  /// `contexts` is the mean number that a token has: see `measure_contexts`.
  Objective(std::span<const std::uint64_t> counts, const Subsampling& subsampling,
            const Options& options, double contexts);
  /// For a self-test: this rule, on a few words that are equally common.
  Objective(const Rule& rule, std::uint32_t words);

  static Rule rule_for(const Options& options, double contexts);
  /// The contexts that all tokens of a line have between them, on average over the draws.
  static double contexts_in_line(const Options& options, std::uint32_t length);
  /// Those of one token in an endless line.
  static double contexts_in_prose(const Options& options);

  const Rule& rule() const { return rule_; }
  AliasTable negatives() const { return noise_.table(); }
  TableShapes shapes() const { return {negatives().size, negatives().size, rule_.dim}; }
  double contexts() const { return contexts_; }

  /// Of one pair, with weights of zero.
  double untrained_loss() const;
  /// Far above that, whatever the vocabulary.
  double diverged_loss() const;
  /// The dot products that this row of each table takes part in, for each trained token.
  PerTable products(std::uint32_t row) const;
  /// The same in hits, for this many tokens. A hit is what one use of a row amounts to at the
  /// default settings.
  PerTable hits(std::uint32_t row, double tokens) const;
  /// The arithmetic of one trained token.
  double operations() const;
  /// The share of all row accesses that fall on the first `rows` rows.
  double traffic_share(std::size_t rows) const;

  /// The output rows that a span touches besides its own tokens', block by block.
  std::size_t draws_in(const Span& span) const;
  void draw(const Span& span, std::uint32_t* words) const;

 private:
  /// How often a pair has this word as its positive or as a negative, on average.
  double target_rate(std::uint32_t word) const;

  Rule rule_;
  NoiseDistribution noise_;
  std::vector<float> token_shares_;
  double contexts_;
};

}  // namespace w2v
