// The block rule in double precision, written for reading and not for speed.
#pragma once

#include "reference/reference.hpp"

namespace w2v::reference {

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

LossSum train_blocks(Tables& tables, const Rule& rule, AliasTable negatives, BatchView batch);

}  // namespace w2v::reference
