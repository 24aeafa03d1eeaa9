#pragma once

#include "kernels/cuda/skipgram.hpp"

namespace w2v::cuda {

/// Trains a few windows of the job's shape with `kernel` on the current device, and with a plain
/// loop on the host. Throws DeviceError unless every weight and the loss agree. It uses at most
/// `rows` words, so it needs no more memory than the job's smallest plan.
void self_test(const Rule& rule, const Kernel& kernel, std::uint64_t rows);

}  // namespace w2v::cuda
