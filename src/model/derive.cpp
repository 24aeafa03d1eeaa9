// Models that are made from vectors in memory, or from another model.
#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include "base/quoting.hpp"
#include "model/model_data.hpp"
#include "model/vector_math.hpp"
#include "text/words.hpp"
#include "w2v/error.hpp"

namespace w2v {
namespace {

struct DerivedStorage {
  /// `rows` of `table`, or all of them, times `rotation` if it has any rows.
  MatrixView add_table(MatrixView table, const std::vector<std::uint32_t>* rows,
                       MatrixView rotation) {
    if (table.rows == 0) return table;
    const std::size_t count = rows != nullptr ? rows->size() : table.rows;
    float* const copy = tables.emplace_back(count * table.dim).data();
    for (std::size_t r = 0; r < count; ++r) {
      const std::span<const float> from = table.row(rows != nullptr ? (*rows)[r] : r);
      float* const to = copy + r * table.dim;
      if (rotation.rows == 0) std::ranges::copy(from, to);
      for (std::size_t i = 0; i < rotation.rows; ++i) {
        const float factor = from[i];
        std::transform(to, to + table.dim, rotation.row(i).begin(), to,
                       [=](float sum, float x) { return sum + factor * x; });
      }
    }
    return {copy, count, table.dim, table.dim};
  }

  std::span<const std::uint64_t> add_numbers(std::span<const std::uint64_t> all,
                                             std::span<const std::uint32_t> rows) {
    std::vector<std::uint64_t>& some = numbers.emplace_back(all.empty() ? 0 : rows.size());
    for (std::size_t r = 0; r < some.size(); ++r) some[r] = all[rows[r]];
    return some;
  }

  std::optional<Model> source;  // for its words
  std::vector<std::string> words;
  std::deque<Buffer<float>> tables;
  std::deque<std::vector<std::uint64_t>> numbers;
};

Model derived(const Model& model, std::span<const std::string> left_out, MatrixView rotation) {
  std::vector<bool> is_left_out(model.size());
  for (const std::string& word : left_out) {
    if (const auto row = model.find(word)) is_left_out[*row] = true;
  }
  const auto storage = std::make_shared<DerivedStorage>(DerivedStorage{model});
  ModelParts parts = model.data();
  std::vector<std::uint32_t> rows;
  parts.words.clear();
  for (std::uint32_t row = 0; row < model.size(); ++row) {
    if (is_left_out[row]) continue;
    rows.push_back(row);
    parts.words.push_back(model.word(row));
  }
  if (rows.empty()) throw UsageError("that would leave the model with no word");

  parts.counts = storage->add_numbers(parts.counts, rows);
  parts.ledger.idle = storage->add_numbers(parts.ledger.idle, rows);
  for (MatrixView* table : {&parts.input, &parts.output, &parts.subwords.own_vectors}) {
    *table = storage->add_table(*table, &rows, rotation);
  }
  if (rows.size() < model.size()) parts.nodes = {};
  for (MatrixView* table : {&parts.subwords.ngram_vectors, &parts.nodes})
    *table = storage->add_table(*table, nullptr, rotation);
  parts.owner = storage;
  return make_model(std::move(parts));
}

}  // namespace

Model Model::from_vectors(std::vector<std::string> words, MatrixView vectors) {
  if (words.size() != vectors.rows || words.empty() || vectors.dim == 0) {
    throw UsageError(
        fmt::format("a model needs a vector for each word, and these are {} with {} x {} numbers",
                    count_of(words.size(), "word"), vectors.rows, vectors.dim));
  }
  const auto storage = std::make_shared<DerivedStorage>(DerivedStorage{.words = std::move(words)});
  Model model = make_model({.words = {storage->words.begin(), storage->words.end()},
                            .input = storage->add_table(vectors, nullptr, {}),
                            .owner = storage});
  for (std::size_t row = 0; row < model.size(); ++row) {
    const std::string_view word = model.word(row);
    const char* const fault = !is_utf8(word)                           ? "is not UTF-8"
                              : model.data().index().find(word) != row ? "comes twice"
                              : !all_finite(model.vectors().row(row))
                                  ? "has a number that is not finite"
                                  : nullptr;
    if (fault != nullptr)
      throw UsageError(fmt::format("the word {}, in row {}, {}", in_quotes(word), row, fault));
  }
  return model;
}

Model Model::without(std::span<const std::string> words) const {
  return derived(*this, words, {});
}

Model Model::rotated(MatrixView rotation) const {
  if (rotation.rows != dim() || rotation.dim != dim()) {
    throw UsageError(fmt::format("a rotation of this model is {0} x {0}, not {1} x {2}", dim(),
                                 rotation.rows, rotation.dim));
  }
  return derived(*this, {}, rotation);
}

}  // namespace w2v
