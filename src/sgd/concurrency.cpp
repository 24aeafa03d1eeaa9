#include "sgd/concurrency.hpp"

#include <algorithm>
#include <cmath>

namespace w2v {

std::uint32_t windows_in_flight(double trained_tokens, std::uint32_t device_capacity) {
  constexpr double tokens_per_window = 4000;
  return static_cast<std::uint32_t>(
      std::clamp<double>(trained_tokens / tokens_per_window, 1, device_capacity));
}

std::vector<Damping> hot_row_damping(const Objective& objective, std::uint32_t windows) {
  constexpr double allowed_hits = 3;
  const double others = windows - 1;  // a window alone is plain gradient descent
  const auto scale = [](double hits) {
    return hits > allowed_hits ? static_cast<float>(allowed_hits / hits) : 1.0F;
  };

  std::vector<Damping> damping(objective.shapes().output_rows);
  for (std::uint32_t word = 0; word < damping.size(); ++word) {
    const PerTable hits = objective.hits(word, others);
    damping[word] = {scale(hits.input), scale(hits.output)};
  }
  while (!damping.empty() && damping.back().input == 1 && damping.back().output == 1) {
    damping.pop_back();
  }
  return damping;
}

float merge_scale(float pull, float workers) {
  return pull < 1e-4F ? 1 : std::expm1(-pull) / (workers * std::expm1(-pull / workers));
}

}  // namespace w2v
