// A graph in compressed sparse rows.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace w2v {

struct Edge {
  std::uint32_t from;
  std::uint32_t to;
  float weight;  ///< Above zero.
};

struct Graph {
  /// An edge that comes more than once counts once, with its largest weight.
  static Graph of(std::vector<Edge> edges, std::uint32_t nodes, bool is_directed);

  std::uint32_t nodes() const { return offsets.size() - 1; }
  /// In ascending order.
  std::span<const std::uint32_t> neighbours(std::uint32_t node) const {
    return {targets.data() + offsets[node], targets.data() + offsets[node + 1]};
  }
  /// The arc's place in `targets` and `shares`.
  std::optional<std::uint64_t> arc(std::uint32_t from, std::uint32_t to) const {
    const std::span<const std::uint32_t> near = neighbours(from);
    if (near.empty()) return std::nullopt;
    const std::uint32_t* at = near.data();  // no branch, as none could be predicted
    for (std::size_t size = near.size(); size > 1; size -= size / 2) {
      at += at[size / 2] <= to ? size / 2 : 0;
    }
    return *at == to ? std::optional(at - targets.data()) : std::nullopt;
  }

  std::vector<std::uint64_t> offsets;  ///< Where each node's arcs start, and where the last end.
  std::vector<std::uint32_t> targets;
  /// Each arc's share of the weight that leaves its node. Empty if all weights are equal.
  std::vector<float> shares;
};

}  // namespace w2v
