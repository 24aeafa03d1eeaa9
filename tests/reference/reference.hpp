// The rule in double precision, written for reading and not for speed. It shares no code with the
// kernels but Philox, which has tests of its own.
#pragma once

#include <vector>

#include "kernels/common/rule.hpp"

namespace w2v::reference {

using Row = std::vector<double>;

struct Tables {
  std::vector<Row> input;
  std::vector<Row> output;
};

double dot(const Row& x, const Row& y);
void add_scaled(Row& to, double scale, const Row& from);
/// The loss of one input row against one output row.
double loss(const Row& x, const Row& y, double label);

/// Two rows whose product is a score.
struct Pairing {
  std::size_t token;  ///< In the block.
  std::uint32_t output_word;
  double label;
  double weight;
};

struct Block {
  std::vector<std::uint32_t> words;  ///< Its tokens.
  std::vector<std::uint32_t> negatives;
  std::vector<Pairing> positives;
};

/// The block's positives, and each token's pairing with each negative.
std::vector<Pairing> pairings_of(const Block& block, const Rule& rule);

double block_loss(const Block& block, const Rule& rule, const Tables& tables);

/// `usual_negative` is the mean that the control variate uses. If it is empty there is none.
void step_block(const Block& block, const Rule& rule, double learning_rate,
                const Row& usual_negative, Tables& tables);

LossSum train(Tables& tables, const Rule& rule, AliasTable negatives, BatchView batch);

}  // namespace w2v::reference
