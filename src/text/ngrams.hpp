// A word's character n-grams, and their buckets, exactly as fastText has them (Bojanowski et al.,
// TACL 2017). So each can read the other's models.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "w2v/options.hpp"

namespace w2v {

struct NgramRule {
  std::uint32_t shortest = 0;  ///< In characters, with the < and > that are put around the word.
  std::uint32_t longest = 0;
  std::uint32_t buckets = 0;

  static NgramRule of(const Options& options) {
    return {options.subwords.shortest, options.subwords.longest, options.buckets};
  }

  /// An n-gram that comes twice is listed twice.
  std::vector<std::uint32_t> buckets_of(std::string_view word) const;

  bool operator==(const NgramRule&) const = default;
};

}  // namespace w2v
