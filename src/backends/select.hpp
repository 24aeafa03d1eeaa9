// Choosing between the CPU and a card.
#pragma once

#include "sgd/backend.hpp"

namespace w2v {

/// The back end that `options.device` asks for. Only "auto" falls back, and it says why. `card`,
/// such as "cuda:1", is the only one to try, unless it is empty.
std::unique_ptr<Backend> make_backend(const Job& job, Weights& weights, const Options& options,
                                      Observer& observer, const std::string& card = {});

}  // namespace w2v
