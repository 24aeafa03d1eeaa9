// A model, on the CPU, of what thousands of windows in flight do to training.
//
// W warps step together, one window each: all read, then all write. That is the most staleness that
// W warps can have between one window and the next. Launches, shares, context lifetimes and damping
// are the CUDA back end's. It predicts quality, and says nothing about speed.
#pragma once

#include "sgd/backend.hpp"
#include "w2v/corpus.hpp"

namespace w2v::bench {

/// The warps that a card holds at once, with the fast kernel at the default settings.
constexpr std::uint32_t gtx750ti_warps = 5 * 11;
constexpr std::uint32_t h100_warps = 132 * 12;

struct Concurrency {
  std::uint32_t card_warps = 0;  ///< 0: the CPU back end itself, to compare with.
  bool damped = true;
  /// The CPU back end's `threads` take a batch each in turn, so that each starts from hot rows as
  /// stale as if all ran at once. That shows what many cores would learn, on a machine with few.
  bool in_turns = false;
};

struct LockstepResult {
  Model model;
  std::uint32_t windows;  ///< In flight.
  double loss;            ///< Per pair, in the last epoch.
  double largest_norm;
};

LockstepResult train_in_lockstep(const Corpus& corpus, const Options& options,
                                 Concurrency concurrency);

/// Steps one tile of rows that are the caller's own copies, and returns its loss.
double step_private_tile(std::span<float* const> contexts, std::span<float* const> targets,
                         bool has_centre, std::uint32_t dim, float learning_rate);

/// row += scale * (value - original), for aligned rows whose size is a multiple of 16.
void add_change(float* row, float scale, const float* value, const float* original,
                std::size_t size);

}  // namespace w2v::bench
