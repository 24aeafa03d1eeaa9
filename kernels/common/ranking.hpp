// What similarity search shares between the CPU and a GPU.
#pragma once

#include "kernels/common/views.hpp"

namespace w2v {

struct Match {
  std::uint32_t row = 0;
  float cosine = 0;
};

/// Equal cosines go to the earlier row.
W2V_HOST_DEVICE bool ranks_before(const Match& a, const Match& b) {
  return a.cosine != b.cosine ? a.cosine > b.cosine : a.row < b.row;
}

/// Three queries, by number: `a` is to `b` as `c` is to what?
struct Offset {
  std::uint32_t a;
  std::uint32_t b;
  std::uint32_t c;
};

}  // namespace w2v
