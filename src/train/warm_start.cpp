#include "train/warm_start.hpp"

#include <algorithm>

namespace w2v {
namespace {

void copy_row(MatrixView from, std::size_t from_row, Table& to, std::size_t to_row) {
  if (from.rows == 0) return;  // a file of vectors alone has no output table
  std::copy_n(from.row(from_row).begin(), from.dim, to.row(to_row).begin());
}

void copy_rows(const Model& from, std::size_t from_row, Weights& to, std::size_t to_row) {
  copy_row(from.vectors(), from_row, to.input, to_row);
  copy_row(from.output_vectors(), from_row, to.output, to_row);
}

}  // namespace

WarmStart::WarmStart(const Corpus& corpus, const Parent* parent, const Options& options)
    : words_(std::make_shared<const Words>(
          Words{corpus, parent != nullptr ? std::optional(parent->model()) : std::nullopt,
                Roster(corpus, parent, options)})) {}

bool WarmStart::copies_tables() const {
  const auto rows = roster().corpus_rows();
  return rows.size() != roster().size() || !std::is_sorted(rows.begin(), rows.end());
}

void WarmStart::inherit(Weights& weights) const {
  if (!words_->parent) return;
  const auto rows = roster().corpus_rows();
  const auto parent_rows = roster().parent_rows();
  for (std::size_t r = 0; r < rows.size(); ++r) {
    if (rows[r] < parent_rows.size()) copy_rows(*words_->parent, parent_rows[rows[r]], weights, r);
  }
}

Model WarmStart::whole(std::shared_ptr<const Weights> weights, Metadata metadata) const {
  if (words_->parent && copies_tables()) {
    const auto size = static_cast<std::uint32_t>(roster().size());
    const auto dim = static_cast<std::uint32_t>(weights->input.view().dim);
    auto merged = std::make_shared<Weights>(TableShapes{size, size, dim});
    const auto parent_rows = roster().parent_rows();
    for (std::size_t r = 0; r < parent_rows.size(); ++r) {
      copy_rows(*words_->parent, parent_rows[r], *merged, r);
    }
    const auto rows = roster().corpus_rows();
    for (std::size_t r = 0; r < rows.size(); ++r) {
      copy_row(weights->input.view(), r, merged->input, rows[r]);
      copy_row(weights->output.view(), r, merged->output, rows[r]);
    }
    merged->input.pack();
    merged->output.pack();
    weights = std::move(merged);
  }

  ModelParts parts = roster().parts();
  parts.input = weights->input.view();
  parts.output = weights->output.view();
  parts.metadata = std::move(metadata);
  parts.owner = std::make_shared<std::pair<decltype(words_), decltype(weights)>>(words_, weights);
  return make_model(std::move(parts));
}

}  // namespace w2v
