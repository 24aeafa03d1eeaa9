#include "train/warm_start.hpp"

#include <algorithm>
#include <unordered_map>

#include "corpus/corpus_data.hpp"
#include "model/model_data.hpp"

namespace w2v {
namespace {

void copy_row(MatrixView from, std::size_t from_row, Table& to, std::size_t to_row) {
  if (from.rows == 0) return;  // a file of vectors alone has no output table
  std::copy_n(from.row(from_row).begin(), from.dim, to.row(to_row).begin());
}

/// All that a model's views point into.
struct ModelStorage {
  Corpus corpus;
  std::optional<Model> parent;
  std::shared_ptr<const Weights> weights;
  std::vector<std::uint64_t> counts;
};

Model view_of(std::vector<std::string_view> words, ModelStorage storage, Metadata metadata) {
  const auto owner = std::make_shared<const ModelStorage>(std::move(storage));
  return make_model({std::move(words), owner->counts, owner->weights->input.view(),
                     owner->weights->output.view(), std::move(metadata), owner});
}

}  // namespace

WarmStart::WarmStart(Corpus corpus, Model parent, Parent kind)
    : corpus_(std::move(corpus)), parent_(std::move(parent)), kind_(kind) {
  std::unordered_map<std::string_view, std::size_t> parent_rows(parent_->size());
  for (std::size_t r = 0; r < parent_->size(); ++r) parent_rows.emplace(parent_->word(r), r);
  for (const std::string& word : corpus_.data().words) {
    const auto found = parent_rows.find(word);
    rows_.push_back(found != parent_rows.end() ? found->second : parent_->size() + new_words_++);
  }
}

void WarmStart::inherit(Weights& weights) const {
  for (std::size_t r = 0; r < rows_.size(); ++r) {
    if (rows_[r] >= parent_->size()) continue;
    copy_row(parent_->vectors(), rows_[r], weights.input, r);
    copy_row(parent_->output_vectors(), rows_[r], weights.output, r);
  }
}

Model WarmStart::whole(std::shared_ptr<const Weights> weights, Metadata metadata) const {
  if (const CorpusData& data = corpus_.data(); !parent_) {
    return view_of({data.words.begin(), data.words.end()},
                   {corpus_, std::nullopt, std::move(weights), data.counts}, std::move(metadata));
  }

  const std::size_t size = parent_->size() + new_words_;
  std::vector<std::string_view> words(size);
  for (std::size_t r = 0; r < parent_->size(); ++r) words[r] = parent_->word(r);
  for (std::size_t r = 0; r < rows_.size(); ++r) words[rows_[r]] = corpus_.word(r);

  std::vector<std::uint64_t> counts(parent_->counts().begin(), parent_->counts().end());
  if (kind_ == Parent::init && !counts.empty()) {
    counts.resize(size);
    for (std::size_t r = 0; r < rows_.size(); ++r) counts[rows_[r]] += corpus_.count(r);
  }

  if (size != rows_.size() || !std::is_sorted(rows_.begin(), rows_.end())) {
    const auto rows = static_cast<std::uint32_t>(size);
    const auto dim = static_cast<std::uint32_t>(parent_->dim());
    auto merged = std::make_shared<Weights>(TableShapes{rows, rows, dim});
    for (std::size_t r = 0; r < parent_->size(); ++r) {
      copy_row(parent_->vectors(), r, merged->input, r);
      copy_row(parent_->output_vectors(), r, merged->output, r);
    }
    for (std::size_t r = 0; r < rows_.size(); ++r) {
      copy_row(weights->input.view(), r, merged->input, rows_[r]);
      copy_row(weights->output.view(), r, merged->output, rows_[r]);
    }
    merged->input.pack();
    merged->output.pack();
    weights = std::move(merged);
  }
  return view_of(std::move(words), {corpus_, parent_, std::move(weights), std::move(counts)},
                 std::move(metadata));
}

}  // namespace w2v
