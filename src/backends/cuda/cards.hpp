// The way into the CUDA back end. It needs no CUDA header.
#pragma once

#include "sgd/backend.hpp"

namespace w2v {

/// On the card that `options.device` names, or the first that will do. Throws DeviceError, with the
/// reason and the fix, if there is none that can run the job; the weights are then as they were.
std::unique_ptr<Backend> make_cuda_backend(const Job& job, Weights& weights, const Options& options,
                                           Observer& observer);

/// Throws now, before a corpus is read, the DeviceError that any job would meet.
void check_cuda_device(const Options& options);

}  // namespace w2v
