// Drawing from a discrete distribution in constant time, by Walker's alias method.
#pragma once

#include <algorithm>
#include <vector>

#include "kernels/common/views.hpp"

namespace w2v {

/// A 32-bit draw is below it with this probability.
inline std::uint32_t to_threshold(double probability) {
  return static_cast<std::uint32_t>(std::clamp(probability * 0x1p32, 0.0, 0x1p32 - 1));
}

/// `total` is the sum of `weights`.
std::vector<AliasEntry> build_alias_table(std::vector<double> weights, double total);

}  // namespace w2v
