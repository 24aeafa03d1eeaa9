#include "sgd/huffman.hpp"

#include <algorithm>
#include <numeric>

namespace w2v {

// The rarest two are joined each time. They are at the front of two queues: the sorted leaves, and
// the nodes made so far.
HuffmanTree::HuffmanTree(std::span<const std::uint64_t> counts) {
  const auto words = static_cast<std::uint32_t>(counts.size());
  std::vector<std::uint64_t> weights(counts.begin(), counts.end());  // the leaves', then the nodes'
  std::ranges::replace(weights, 0, 1);                               // see `longest_path`
  std::vector<std::uint32_t> leaves(words);
  std::iota(leaves.rbegin(), leaves.rend(), 0);
  std::ranges::stable_sort(leaves, {}, [&](std::uint32_t word) { return weights[word]; });

  std::vector<std::uint32_t> turn_to(2 * std::size_t{words});
  std::uint32_t next_leaf = 0;
  std::uint32_t next_node = words;
  for (std::uint32_t row = words - 1; row-- > 0;) {
    std::uint64_t weight = 0;
    for (const std::uint32_t side : {0, 1}) {
      const bool takes_leaf =
          next_leaf < words &&
          (next_node == weights.size() || weights[leaves[next_leaf]] <= weights[next_node]);
      const std::uint32_t child = takes_leaf ? leaves[next_leaf++] : next_node++;
      turn_to[child] = 2 * row + side;
      weight += weights[child];
    }
    weights.push_back(weight);
  }

  const std::uint32_t root = 2 * words - 2;
  for (std::uint32_t word = 0; word < words; ++word) {
    for (std::uint32_t at = word; at != root; at = root - turn_to[at] / 2)
      turns_.push_back(turn_to[at]);
    std::reverse(turns_.begin() + starts_.back(), turns_.end());
    starts_.push_back(turns_.size());
  }
}

}  // namespace w2v
