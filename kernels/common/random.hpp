// Counter-based random numbers. Every draw is a function of the seed and a position, so it does
// not depend on the thread count or the device, and a checkpoint needs no generator state.
#pragma once

#include "kernels/common/views.hpp"

namespace w2v {

/// Each use of randomness has a sequence of its own.
enum class Stream : std::uint32_t { negatives, subsample, shuffle, weights, walks };

struct Bits128 {
  std::uint32_t word[4];
};

/// Philox4x32-10 (Salmon et al., SC 2011), keyed by `seed`, at the counter
/// {position, group, stream}. Devices get the same bits from cuRAND.
W2V_HOST_DEVICE constexpr Bits128 philox(std::uint64_t seed, std::uint64_t position,
                                         std::uint32_t group, Stream stream) {
  auto a = static_cast<std::uint32_t>(position);
  auto b = static_cast<std::uint32_t>(position >> 32);
  std::uint32_t c = group;
  auto d = static_cast<std::uint32_t>(stream);
  for (std::uint32_t round = 0; round < 10; ++round) {
    const std::uint64_t from_a = std::uint64_t{0xD2511F53} * a;
    const std::uint64_t from_c = std::uint64_t{0xCD9E8D57} * c;
    const std::uint32_t key_low = static_cast<std::uint32_t>(seed) + round * 0x9E3779B9U;
    const std::uint32_t key_high = static_cast<std::uint32_t>(seed >> 32) + round * 0xBB67AE85U;
    a = static_cast<std::uint32_t>(from_c >> 32) ^ b ^ key_low;
    b = static_cast<std::uint32_t>(from_c);
    c = static_cast<std::uint32_t>(from_a >> 32) ^ d ^ key_high;
    d = static_cast<std::uint32_t>(from_a);
  }
  return {{a, b, c, d}};
}

/// SplitMix64 (Steele et al., OOPSLA 2014), started from a Philox draw: a cheap sequence for the
/// host's per-token work.
class RandomSequence {
 public:
  RandomSequence(std::uint64_t seed, std::uint64_t position, Stream stream) {
    const Bits128 bits = philox(seed, position, 0, stream);
    state_ = std::uint64_t{bits.word[1]} << 32 | bits.word[0];
  }

  W2V_HOST_DEVICE static std::uint32_t mix(std::uint64_t x) {
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9;
    x = (x ^ x >> 27) * 0x94D049BB133111EB;
    return static_cast<std::uint32_t>(x >> 32);
  }

  std::uint32_t next() { return mix(state_ += 0x9E3779B97F4A7C15); }

 private:
  std::uint64_t state_;
};

}  // namespace w2v
