#include "sgd/schedule.hpp"

#include <algorithm>
#include <bit>

#include "kernels/common/random.hpp"

namespace w2v {

// A four-round Feistel network permutes the next power of four, and is applied again until the
// result is a block. That shuffles any number of blocks in no memory.
std::uint64_t Schedule::block(std::uint64_t step) const {
  const Bits128 keys = philox(seed_, step / blocks_, 0, Stream::shuffle);
  const auto half_bits = (std::bit_width(blocks_) + 1) / 2;
  const std::uint64_t half_mask = (std::uint64_t{1} << half_bits) - 1;
  std::uint64_t index = step % blocks_;
  do {
    for (const std::uint64_t key : keys.word) {
      const std::uint64_t low = index & half_mask;
      const std::uint64_t high = index >> half_bits;
      index = low << half_bits | ((high ^ RandomSequence::mix(key << 32 | low)) & half_mask);
    }
  } while (index >= blocks_);
  return index;
}

float Schedule::learning_rate(std::uint64_t step) const {
  const double left = 1 - static_cast<double>(step) / static_cast<double>(steps());
  return static_cast<float>(
      std::max(last_rate_ + (first_rate_ - last_rate_) * left, first_rate_ * 1e-4));
}

}  // namespace w2v
