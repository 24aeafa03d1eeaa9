// The queries of Model.
#include <algorithm>

#include "model/model_data.hpp"
#include "model/vector_math.hpp"
#include "query/search.hpp"
#include "w2v/error.hpp"

namespace w2v {

std::span<const float> Model::vector(std::string_view word) const {
  return vectors().row(row(word));
}

std::vector<float> Model::vector_for(std::string_view word) const {
  if (auto unseen = find(word) ? std::nullopt : data_->unseen_vector(word))
    return *std::move(unseen);
  const std::span<const float> known = vector(word);
  return {known.begin(), known.end()};
}

Model Model::against_output() const {
  if (output_vectors().rows == 0) {
    throw Error(
        "the model has no output vectors to search, as only one trained with negative sampling "
        "keeps them, in .w2v; leave out "
        "--against");
  }
  Model model = *this;
  model.against_output_ = true;
  return model;
}

std::vector<Neighbour> Model::most_similar(std::string_view word, std::size_t k) const {
  return most_similar(std::vector{std::string(word)}, {}, k);
}

std::vector<Neighbour> Model::most_similar(const std::vector<std::string>& plus,
                                           const std::vector<std::string>& minus,
                                           std::size_t k) const {
  const Query query{plus, minus};
  return most_similar_each({&query, 1}, k)[0];
}

std::vector<std::vector<Neighbour>> Model::most_similar_each(std::span<const Query> queries,
                                                             std::size_t k) const {
  std::vector<float> sums(queries.size() * dim());
  std::vector<std::vector<std::size_t>> own_rows(queries.size());
  std::size_t most_own = 0;
  for (std::size_t q = 0; q < queries.size(); ++q) {
    const auto add = [&](const std::string& term, double sign) {
      const std::vector<float> values = vector_for(term);
      own_rows[q].push_back(find(term).value_or(size()));
      const double scale = sign * inverse_length(values);
      for (std::size_t i = 0; i < values.size(); ++i) {
        sums[q * values.size() + i] += static_cast<float>(values[i] * scale);
      }
    };
    for (const std::string& term : queries[q].plus) add(term, 1);
    for (const std::string& term : queries[q].minus) add(term, -1);
    if (own_rows[q].empty()) throw UsageError("a query needs at least one word");
    most_own = std::max(most_own, own_rows[q].size());
  }

  const auto matches = nearest_rows(searched_vectors(), {sums.data(), queries.size(), dim(), dim()},
                                    std::min(k, size()) + most_own);
  std::vector<std::vector<Neighbour>> neighbours(queries.size());
  for (std::size_t q = 0; q < queries.size(); ++q) {
    for (const Match& match : matches[q]) {
      if (neighbours[q].size() == k) break;
      if (std::ranges::count(own_rows[q], match.row) > 0) continue;
      neighbours[q].push_back({std::string(word(match.row)), match.cosine});
    }
  }
  return neighbours;
}

std::vector<Neighbour> Model::analogy(std::string_view a, std::string_view b, std::string_view c,
                                      std::size_t k) const {
  return most_similar(std::vector{std::string(b), std::string(c)}, std::vector{std::string(a)}, k);
}

}  // namespace w2v
