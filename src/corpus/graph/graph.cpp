#include "corpus/graph/graph.hpp"

#include <numeric>
#include <tuple>

namespace w2v {
namespace {

struct Arc {
  std::uint32_t to;
  float weight;
};

/// A counting sort by the node that they leave. Sets `offsets`.
std::vector<Arc> arcs_by_node(std::span<const Edge> edges, bool is_directed,
                              std::vector<std::uint64_t>& offsets) {
  for (const Edge& edge : edges) {
    ++offsets[edge.from];
    if (!is_directed) ++offsets[edge.to];
  }
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  std::vector<Arc> arcs(offsets.back());
  for (const Edge& edge : edges) {
    arcs[--offsets[edge.from]] = {edge.to, edge.weight};
    if (!is_directed) arcs[--offsets[edge.to]] = {edge.from, edge.weight};
  }
  return arcs;
}

}  // namespace

Graph Graph::of(std::vector<Edge> edges, std::uint32_t nodes, bool is_directed) {
  const bool is_weighted =
      std::ranges::adjacent_find(edges, std::not_equal_to(), &Edge::weight) != edges.end();
  Graph graph;
  graph.offsets.resize(std::size_t{nodes} + 1);
  std::vector<Arc> arcs = arcs_by_node(edges, is_directed, graph.offsets);
  edges = std::vector<Edge>();
  graph.targets.reserve(arcs.size());
  graph.shares.reserve(is_weighted ? arcs.size() : 0);

  for (std::uint32_t node = 0; node < nodes; ++node) {
    std::span own(arcs.begin() + graph.offsets[node], arcs.begin() + graph.offsets[node + 1]);
    std::ranges::sort(own, {}, [](const Arc& arc) { return std::tuple(arc.to, -arc.weight); });
    const auto is_repeat = [](const Arc& a, const Arc& b) { return a.to == b.to; };
    own = own.first(std::unique(own.begin(), own.end(), is_repeat) - own.begin());
    double total = 0;
    for (const Arc& arc : own) total += arc.weight;
    graph.offsets[node] = graph.targets.size();
    for (const Arc& arc : own) {
      graph.targets.push_back(arc.to);
      if (is_weighted) graph.shares.push_back(arc.weight / total);
    }
  }
  graph.offsets.back() = graph.targets.size();
  return graph;
}

}  // namespace w2v
