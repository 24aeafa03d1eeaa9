#include "base/alias_table.hpp"

namespace w2v {

// Vose's construction: each light outcome's bucket is topped up from a heavy outcome.
std::vector<AliasEntry> build_alias_table(std::vector<double> weights, double total) {
  const auto size = static_cast<std::uint32_t>(weights.size());
  std::vector<AliasEntry> table(size);
  std::vector<std::uint32_t> light;
  std::vector<std::uint32_t> heavy;
  for (std::uint32_t outcome = 0; outcome < size; ++outcome) {
    weights[outcome] *= size / total;
    table[outcome] = {to_threshold(1), outcome};
    (weights[outcome] < 1 ? light : heavy).push_back(outcome);
  }
  while (!light.empty() && !heavy.empty()) {
    const std::uint32_t outcome = light.back();
    const std::uint32_t donor = heavy.back();
    light.pop_back();
    table[outcome] = {to_threshold(weights[outcome]), donor};
    weights[donor] -= 1 - weights[outcome];
    if (weights[donor] < 1) {
      heavy.pop_back();
      light.push_back(donor);
    }
  }
  return table;
}

}  // namespace w2v
