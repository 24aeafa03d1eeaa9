// A model, on the CPU, of what hundreds of blocks in flight do to training.
//
// All teams step together, one block each: all read, then all write. That is the most staleness
// that they can have between one block and the next. Launches, kept rows and damping are the CUDA
// back end's, and the arithmetic is the CPU kernel's. It predicts quality, and says nothing about
// speed.
#pragma once

#include "sgd/backend.hpp"
#include "w2v/corpus.hpp"

namespace w2v::bench {

/// The teams that a card holds at once, at the default settings.
constexpr std::uint32_t gtx750ti_teams = 5 * 2;
constexpr std::uint32_t h100_teams = 132 * 3;

struct Concurrency {
  std::uint32_t card_teams = 0;  ///< 0: the CPU back end itself, to compare with.
  bool damped = true;
  /// The CPU back end's `threads` take a batch each in turn, so that each starts from hot rows as
  /// stale as if all ran at once. That shows what many cores would learn, on a machine with few.
  bool in_turns = false;
};

struct LockstepResult {
  Model model;
  std::uint32_t blocks_in_flight;
  double loss;  ///< Per pair, in the last epoch.
  double largest_norm;
};

LockstepResult train_in_lockstep(const Corpus& corpus, const Options& options,
                                 Concurrency concurrency);

}  // namespace w2v::bench
