// The window rule in double precision, written for reading and not for speed. It shares no code
// with the kernels but Philox, which has tests of its own.
#pragma once

#include <vector>

#include "kernels/common/rule.hpp"

namespace w2v::reference {

using Row = std::vector<double>;

struct Tables {
  std::vector<Row> input;
  std::vector<Row> output;
};

/// How a word that repeats among the contexts is treated. See kernels/common/rule.hpp.
enum class Repeats { in_place, private_copies };

struct Target {
  std::uint32_t word;
  double label;
};

double dot(const Row& x, const Row& y);
void add_scaled(Row& to, double scale, const Row& from);

/// The k-th draw at a position, from 0 up to 1. A double holds it, and its products here, exactly.
double uniform(const Rule& rule, std::uint64_t position, std::uint32_t k);
std::uint32_t pick(AliasTable negatives, double draw);

/// The loss of one context row against one target row.
double loss(const Row& x, const Row& y, double label);

/// Takes one step on a tile, and returns its loss before the step.
double step_tile(const std::vector<Row*>& contexts, const std::vector<Target>& targets,
                 std::vector<Row>& output, double learning_rate);

LossSum train(Tables& tables, const Rule& rule, AliasTable negatives, BatchView batch,
              Repeats repeats);

}  // namespace w2v::reference
