// Finding the cards, and trying them in turn.
#pragma once

#include <functional>

#include "backends/cuda/memory/memory_plan.hpp"
#include "sgd/backend.hpp"
#include "w2v/devices.hpp"

namespace w2v::cuda {

/// A card cannot take the job, for a reason that has a verdict of its own.
struct Unfit : DeviceError {
  explicit Unfit(const Verdict& verdict) : DeviceError(verdict.text), code(verdict.code) {}
  std::string code;
};

Verdict verdict_of(const DeviceError& error);

/// Opens no card: that takes time, and hundreds of megabytes on each.
Machine survey();

/// Makes the card this thread's current one.
void open_card(int ordinal);
/// Of the current card. Load its kernels first, since they take some.
MemoryBudget measure_memory(Card& card, const Options& options);

/// Calls `use(ordinal, card)` for each ready card that `options.device` allows, until it returns.
/// A DeviceError becomes that card's verdict, and if no card is left all verdicts are thrown as
/// one. After a DeviceFault no other card is tried.
void use_first_card(Machine& machine, const Options& options, Observer& observer,
                    const std::function<void(int, Card&)>& use);

}  // namespace w2v::cuda
