// The way into the CUDA back end. It needs no CUDA header.
#pragma once

#include <future>

#include "sgd/backend.hpp"

namespace w2v {

/// Starts CUDA, opens a card and self-tests it, on a thread of its own. That takes about as long as
/// reading a corpus of text8's size, and needs nothing from it. Destruction waits for the thread.
class CudaStart {
 public:
  explicit CudaStart(const Options& options);

  /// On the card that `options.device` names, or the first that will do. Throws DeviceError, with
  /// the reason and the fix, if none can run the job; the weights are then as they were.
  std::unique_ptr<Backend> make_backend(const Job& job, Weights& weights, const Options& options,
                                        Observer& observer) const;

 private:
  struct Findings;
  std::shared_future<std::shared_ptr<const Findings>> findings_;
};

/// Throws now, before a corpus is read, the DeviceError that any job would meet.
void check_cuda_device(const Options& options);

/// A search of `table` for the `k` nearest, on a card chosen in the same way.
NearestRows make_cuda_search(MatrixView table, std::size_t k, const Options& options,
                             Observer& observer);

}  // namespace w2v
