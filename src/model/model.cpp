// A model in memory, and those that are made from vectors or from another model.
#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>
#include <deque>
#include <numeric>

#include "base/lines.hpp"
#include "base/matrix.hpp"
#include "base/quoting.hpp"
#include "model/model_data.hpp"
#include "text/tokenizer.hpp"
#include "text/words.hpp"
#include "w2v/error.hpp"

namespace w2v {

const WordIndex& ModelData::index() const {
  std::call_once(indexed_, [this] { index_ = WordIndex(words); });
  return index_;
}

const BucketIndex& ModelData::bucket_index() const {
  std::call_once(buckets_indexed_, [this] { bucket_index_ = BucketIndex(subwords); });
  return bucket_index_;
}

const std::vector<PhraseSet>& ModelData::phrase_sets() const {
  std::call_once(phrases_indexed_, [this] {
    for (const auto& pass : phrases) phrase_sets_.emplace_back(pass);
  });
  return phrase_sets_;
}

const std::vector<float>& ModelData::word_weights() const {
  std::call_once(weighed_, [this] {
    std::vector<double> uses(words.size());
    for (std::size_t row = 0; row < uses.size(); ++row)
      uses[row] = counts.empty() ? 1.0 / (row + 1) : std::max<double>(1, counts[row]);
    const double total = std::reduce(uses.begin(), uses.end());
    word_weights_.resize(uses.size());
    std::ranges::transform(uses, word_weights_.begin(),
                           [&](double count) { return std::log1p(total / count); });
  });
  return word_weights_;
}

std::optional<std::vector<float>> ModelData::unseen_vector(std::string_view word) const {
  if (!subwords || word.empty() || word.size() > longest_token) return std::nullopt;
  const auto rows = bucket_index().rows_of(spelled(word));
  if (std::ranges::count(rows, no_row) == std::ssize(rows)) return std::nullopt;
  std::vector<float> vector(input.dim);
  mean_of_subwords({}, subwords.ngram_vectors, rows, vector);
  return vector;
}

Model make_model(ModelParts parts) {
  return Model(std::make_shared<const ModelData>(std::move(parts)));
}

Model with_parts(const Model& model, ModelParts parts) {
  parts.owner = std::make_shared<Model>(model);
  return make_model(std::move(parts));
}

std::uint64_t fingerprint(const Model& model) {
  std::uint64_t hash = 0;
  for (std::size_t row = 0; row < model.size(); ++row) {
    const std::span<const float> vector = model.vectors().row(row);
    hash = XXH3_64bits_withSeed(model.word(row).data(), model.word(row).size(), hash);
    hash = XXH3_64bits_withSeed(vector.data(), vector.size_bytes(), hash);
  }
  return hash;
}

std::vector<std::uint32_t> commonest_rows(const ModelParts& model, std::size_t count) {
  std::vector<std::uint32_t> rows(model.words.size());
  std::iota(rows.begin(), rows.end(), 0);
  if (!model.counts.empty()) {
    auto first = rows.begin();
    if (model.record.settings.unk) {
      const auto place = first + (std::ranges::find(model.words, "UNK") - model.words.begin());
      if (place != rows.end()) std::rotate(first++, place, place + 1);
    }
    const auto is_commoner = [&](auto a, auto b) { return model.counts[a] > model.counts[b]; };
    if (!std::is_sorted(first, rows.end(), is_commoner)) {
      std::stable_sort(first, rows.end(), is_commoner);
    }
  }
  rows.resize(std::min(count, rows.size()));
  return rows;
}

std::size_t Model::size() const {
  return data_->words.size();
}

std::size_t Model::dim() const {
  return data_->input.dim;
}

std::string_view Model::word(std::size_t row) const {
  return data_->words.at(row);
}

std::string ModelData::spelled(std::string_view word) const {
  return as_token(word, record.settings.tokenize, record.settings.unicode);
}

std::optional<std::size_t> Model::find(std::string_view word) const {
  const WordIndex& index = data_->index();
  if (const auto row = index.find(word)) return row;
  if (!data_->phrases.empty() && word.find(' ') != std::string_view::npos) {
    std::vector<std::string> words;
    for (std::string_view rest = trimmed(word); !rest.empty();) words.emplace_back(pop_field(rest));
    std::ranges::reverse(words);
    if (words = join_phrases(std::move(words)); words.size() == 1) return find(words[0]);
  }
  if (const auto row = index.find(data_->spelled(word))) return row;
  // Training stores words composed, but other tools store them as they came.
  return index.find(decomposed(word));
}

std::vector<std::string> Model::join_phrases(std::vector<std::string> words) const {
  const std::vector<std::string>& connectors = data_->record.settings.connectors;
  for (const PhraseSet& pass : data_->phrase_sets()) {
    std::vector<std::string> joined;
    const auto emit = [&](std::string_view token) { joined.emplace_back(token); };
    PhraseJoiner joiner(pass);
    for (const std::string& typed : words) {
      const std::string word = data_->index().find(typed) ? typed : data_->spelled(typed);
      const bool is_connector = std::ranges::find(connectors, word) != connectors.end();
      joiner.add(word, is_connector, emit);
    }
    joiner.end_line(emit);
    words = std::move(joined);
  }
  return words;
}

std::size_t Model::carried_words() const {
  return data_->word_history.waiting.size();
}

bool Model::has_subwords() const {
  return static_cast<bool>(data_->subwords);
}

std::optional<Format> Model::format() const {
  return data_->format;
}

MatrixView Model::vectors() const {
  return data_->input;
}

MatrixView Model::output_vectors() const {
  return data_->output;
}

std::span<const std::uint64_t> Model::counts() const {
  return data_->counts;
}

const std::map<std::string, std::string>& Model::metadata() const {
  return data_->metadata;
}

namespace {

struct DerivedStorage {
  /// `rows` of `table`, times `rotation` if that has any rows.
  MatrixView add_table(MatrixView table, std::span<const std::uint32_t> rows, MatrixView rotation) {
    if (table.rows == 0) return table;
    const std::size_t count = rows.size();
    float* const copy = tables.emplace_back(count * table.dim).data();
    for (std::size_t r = 0; r < count; ++r) {
      const std::span<const float> from = table.row(rows[r]);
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

/// Takes out what is left of words that `parts` no longer has.
void remove_traces(ModelParts& parts, DerivedStorage& storage) {
  parts.word_history = {.idle = parts.word_history.idle, .evidence = parts.word_history.evidence};
  parts.phrases = phrases_used_by(parts.words, parts.phrases);
  if (parts.subwords) {
    const std::vector<std::uint32_t> used = ngram_rows_used_by(parts.words, parts.subwords);
    parts.subwords.buckets = storage.add_numbers(parts.subwords.buckets, used);
    parts.subwords.ngram_vectors = storage.add_table(parts.subwords.ngram_vectors, used, {});
  }
  std::erase_if(parts.record.settings.connectors, [&](const std::string& connector) {
    return !has_connector(parts.words, connector);
  });
}

std::vector<std::uint32_t> all_rows(std::size_t count) {
  std::vector<std::uint32_t> rows(count);
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}

/// With tables of its own.
Model copy_of(const Model& model, MatrixView rotation) {
  const auto storage = std::make_shared<DerivedStorage>(DerivedStorage{model});
  ModelParts parts = model.data();
  for (MatrixView* table : {&parts.input, &parts.output, &parts.subwords.own_vectors,
                            &parts.subwords.ngram_vectors, &parts.nodes}) {
    *table = storage->add_table(*table, all_rows(table->rows), rotation);
  }
  parts.owner = storage;
  return make_model(std::move(parts));
}

}  // namespace

Model with_only(const Model& model, std::span<const std::uint32_t> rows) {
  const auto storage = std::make_shared<DerivedStorage>(DerivedStorage{model});
  ModelParts parts = model.data();
  parts.words.clear();
  for (const std::uint32_t row : rows) parts.words.push_back(model.word(row));
  parts.counts = storage->add_numbers(parts.counts, rows);
  parts.word_history.idle = storage->add_numbers(parts.word_history.idle, rows);
  for (auto& evidence : parts.word_history.evidence)
    evidence = storage->add_numbers(evidence, rows);
  for (MatrixView* table : {&parts.input, &parts.output, &parts.subwords.own_vectors}) {
    *table = storage->add_table(*table, rows, {});
  }
  if (rows.size() < model.size()) parts.nodes = {};
  remove_traces(parts, *storage);
  parts.owner = storage;
  return make_model(std::move(parts));
}

Model Model::from_vectors(std::vector<std::string> words, MatrixView vectors) {
  if (words.size() != vectors.rows || words.empty() || vectors.dim == 0) {
    throw UsageError(
        fmt::format("a model needs a vector for each word, and these are {} with {} x {} numbers",
                    count_of(words.size(), "word"), vectors.rows, vectors.dim));
  }
  const auto storage = std::make_shared<DerivedStorage>(DerivedStorage{.words = std::move(words)});
  Model model = make_model({.words = {storage->words.begin(), storage->words.end()},
                            .input = storage->add_table(vectors, all_rows(vectors.rows), {}),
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
  if (words.empty()) return copy_of(*this, {});
  std::vector<bool> is_left_out(size());
  for (const std::string& word : words) {
    if (const auto row = find(word)) is_left_out[*row] = true;
  }
  std::vector<std::uint32_t> rows = all_rows(size());
  std::erase_if(rows, [&](std::uint32_t row) { return is_left_out[row]; });
  if (rows.empty()) throw UsageError("that would leave the model with no word");
  const Model fewer = with_only(*this, rows);
  ModelParts parts = fewer.data();
  if (rows.size() < size())
    parts.record.note_export("without " + count_of(size() - rows.size(), "word"));
  return with_parts(fewer, std::move(parts));
}

Model Model::rotated(MatrixView rotation) const {
  if (rotation.rows != dim() || rotation.dim != dim()) {
    throw UsageError(fmt::format("a rotation of this model is {0} x {0}, not {1} x {2}", dim(),
                                 rotation.rows, rotation.dim));
  }
  return copy_of(*this, rotation);
}

}  // namespace w2v
