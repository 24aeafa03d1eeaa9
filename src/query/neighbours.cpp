// The queries of Model.
#include <algorithm>

#include "model/vector_math.hpp"
#include "query/search.hpp"
#include "w2v/error.hpp"

namespace w2v {

std::span<const float> Model::vector(std::string_view word) const {
  return vectors().row(row(word));
}

std::vector<Neighbour> Model::most_similar(std::string_view word, std::size_t k) const {
  return most_similar(std::vector{std::string(word)}, {}, k);
}

std::vector<Neighbour> Model::most_similar(const std::vector<std::string>& plus,
                                           const std::vector<std::string>& minus,
                                           std::size_t k) const {
  if (plus.empty() && minus.empty()) throw UsageError("a query needs at least one word");
  std::vector<float> sum(dim());
  std::vector<std::size_t> own_rows;
  const auto add = [&](const std::string& term, double sign) {
    const std::span<const float> values = vectors().row(own_rows.emplace_back(row(term)));
    const double scale = sign * inverse_length(values);
    for (std::size_t i = 0; i < sum.size(); ++i) sum[i] += static_cast<float>(values[i] * scale);
  };
  for (const std::string& term : plus) add(term, 1);
  for (const std::string& term : minus) add(term, -1);

  const auto matches =
      nearest_rows(vectors(), {sum.data(), 1, dim(), dim()}, std::min(k, size()) + own_rows.size());
  std::vector<Neighbour> neighbours;
  for (const Match& match : matches[0]) {
    if (neighbours.size() == k) break;
    if (std::find(own_rows.begin(), own_rows.end(), match.row) != own_rows.end()) continue;
    neighbours.push_back({std::string(word(match.row)), match.cosine});
  }
  return neighbours;
}

std::vector<Neighbour> Model::analogy(std::string_view a, std::string_view b, std::string_view c,
                                      std::size_t k) const {
  return most_similar(std::vector{std::string(b), std::string(c)}, std::vector{std::string(a)}, k);
}

}  // namespace w2v
