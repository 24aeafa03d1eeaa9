#include <algorithm>
#include <numeric>

#include "model/model_data.hpp"
#include "text/words.hpp"

namespace w2v {

const WordIndex& ModelData::index() const {
  std::call_once(indexed_, [this] { index_ = WordIndex(words); });
  return index_;
}

Model make_model(ModelParts parts) {
  return Model(std::make_shared<const ModelData>(std::move(parts)));
}

std::vector<std::uint32_t> commonest_rows(const ModelParts& model, std::size_t count) {
  std::vector<std::uint32_t> rows(model.words.size());
  std::iota(rows.begin(), rows.end(), 0);
  if (!model.counts.empty()) {
    auto first = rows.begin();
    if (const auto unk = model.metadata.find("unk");
        unk != model.metadata.end() && unk->second == "true") {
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

std::optional<std::size_t> Model::find(std::string_view word) const {
  const WordIndex& index = data_->index();
  if (const auto row = index.find(word)) return row;
  if (data_->folds_compatible()) return index.find(compatible(word));
  // Training stores words composed, but other tools store them as they came.
  if (const auto row = index.find(composed(word))) return row;
  return index.find(decomposed(word));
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

}  // namespace w2v
