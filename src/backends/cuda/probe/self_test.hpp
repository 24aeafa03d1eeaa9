// Choosing a kernel for a card, by trying it.
#pragma once

#include <string>

#include "kernels/cuda/skipgram.hpp"

namespace w2v::cuda {

struct TestedKernel {
  Kernel kernel;
  std::uint32_t dim = 0;
  std::string warning;  ///< Why it is not the fastest that the card should have.

  /// Whether the test holds for this rule too.
  bool covers(const Rule& rule) const {
    return rule.dim == dim && kernel_for(rule, kernel.path).function == kernel.function;
  }
};

/// The fastest kernel that trains a few blocks on the current device as the CPU does, in every
/// weight and in the loss. W2V_GPU_KERNEL=plain rules the others out. Throws DeviceError if even
/// the plain one fails.
TestedKernel self_test(const Rule& rule);

}  // namespace w2v::cuda
