// The tree of hierarchical softmax.
#pragma once

#include <span>
#include <vector>

#include "kernels/common/views.hpp"

namespace w2v {

/// Words are its leaves. Its inner nodes are rows of the output table, the commonest first, so the
/// root is row 0. There is one fewer than there are words.
class HuffmanTree {
 public:
  explicit HuffmanTree(std::span<const std::uint64_t> counts);
  /// As `HuffmanPaths` has them.
  HuffmanTree(std::vector<std::uint64_t> starts, std::vector<std::uint32_t> turns)
      : starts_(std::move(starts)), turns_(std::move(turns)) {}

  HuffmanPaths paths() const { return {starts_.data(), turns_.data()}; }
  std::span<const std::uint32_t> path(std::size_t word) const {
    return {turns_.data() + starts_[word], turns_.data() + starts_[word + 1]};
  }

 private:
  std::vector<std::uint64_t> starts_{0};
  std::vector<std::uint32_t> turns_;
};

}  // namespace w2v
