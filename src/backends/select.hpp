// Choosing between the CPU and a card. Only "auto" falls back, and it says why.
#pragma once

#include "backends/cuda/cards.hpp"

namespace w2v {

/// Make it early: it readies a card in the background.
class DeviceChoice {
 public:
  /// `card`, such as "cuda:1", is the only one to try, unless it is empty.
  explicit DeviceChoice(Options options, const std::string& card = {});

  /// The back end that `options.device` asks for.
  std::unique_ptr<Backend> make_backend(const Job& job, Weights& weights, const Options& options,
                                        Observer& observer) const;

 private:
  std::string card_;
  std::optional<CudaStart> cuda_;
};

/// A search of `table` for the `k` nearest, on the device that `options.device` asks for. "auto"
/// takes a card only if `queries` are enough to repay its start.
NearestRows make_search(MatrixView table, std::size_t queries, std::size_t k,
                        const Options& options, Observer& observer);

}  // namespace w2v
