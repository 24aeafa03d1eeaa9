// The contract between the host and the fatbin: each kernel's name, and its one parameter.
//
// Two compilers lay these out, perhaps for two operating systems, and both check them here. They
// hold no `long`, `wchar_t` or bit-field, on which Windows and Linux differ.
#pragma once

#include <cstddef>

#include "kernels/cuda/carry.hpp"
#include "kernels/cuda/ranking.hpp"
#include "kernels/cuda/shared.hpp"
#include "kernels/cuda/subwords.hpp"

/// All but those of `W2V_TRAINING_SHAPES`, which take `KernelArguments`.
#define W2V_SMALL_KERNELS(X)              \
  X(carry_rows, CarryArguments)           \
  X(compose_stretch, SubwordArguments)    \
  X(compose_words, SubwordArguments)      \
  X(share_out, SubwordArguments)          \
  X(multiply_queries, RankingArguments)   \
  X(find_inverse_norms, RankingArguments) \
  X(rank_neighbours, RankingArguments)    \
  X(rank_answers, RankingArguments)

namespace w2v::cuda {

// `KernelRule` has a base class, with which offsetof is optional. All of our compilers have it.
#ifdef __NVCC__
#pragma nv_diag_suppress 1427
#else
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Winvalid-offsetof"
#endif

/// The size, and the offsets of some members. Between them they leave no member room to move.
#define W2V_LAYOUT(Type, size, first, at_first, second, at_second)               \
  static_assert(sizeof(Type) == (size) && offsetof(Type, first) == (at_first) && \
                offsetof(Type, second) == (at_second))

W2V_LAYOUT(Rule, 40, seed, 16, bag_size, 36);
W2V_LAYOUT(KernelRule, 72, curve, 40, per_row_unit, 64);
W2V_LAYOUT(KernelArguments, 216, input, 72, batch, 152);
W2V_LAYOUT(KernelArguments, 216, first_turn, 192, losses, 208);
W2V_LAYOUT(CarryArguments, 32, sources, 16, last_row, 24);
W2V_LAYOUT(SubwordArguments, 144, batch, 64, stamp, 104);
W2V_LAYOUT(SubwordArguments, 144, stamps, 112, originals, 128);
W2V_LAYOUT(RankingTile, 72, dots, 32, inverse_norms, 48);
W2V_LAYOUT(RankingArguments, 96, tile, 0, rankings, 72);
// What they point to.
W2V_LAYOUT(Token, 8, before, 4, after, 6);
W2V_LAYOUT(Span, 32, pace, 16, longest_line, 28);
W2V_LAYOUT(RowRate, 16, decay, 8, damping, 12);
W2V_LAYOUT(LossSum, 16, loss, 0, pairs, 8);
W2V_LAYOUT(Common, 18'240, work, 17'408, tokens, 17'968);

#undef W2V_LAYOUT
#ifndef __NVCC__
#pragma GCC diagnostic pop
#endif

}  // namespace w2v::cuda
