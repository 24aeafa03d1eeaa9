// What a Model is made of. Training and the readers of each format fill one in.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/record.hpp"
#include "sgd/subwords.hpp"
#include "text/phrases.hpp"
#include "text/word_index.hpp"
#include "w2v/model.hpp"

namespace w2v {

/// What `--init` needs to know of earlier updates. Any part of it may be empty.
struct WordHistory {
  /// For each word, the updates in a row, up to the last, whose text did not have it.
  std::span<const std::uint64_t> idle;
  /// Words that have no row yet, with their counts so far and their own `idle`.
  std::vector<std::string_view> waiting;
  std::span<const std::uint64_t> waiting_counts;
  std::span<const std::uint64_t> waiting_idle;
  /// What each row of the two tables has learned from, in thousandths of a token. None if that is
  /// the word's count.
  std::array<std::span<const std::uint64_t>, 2> evidence;
};

/// Views, and the one owner that keeps them valid.
struct ModelParts {
  std::vector<std::string_view> words;    ///< No two are equal.
  std::span<const std::uint64_t> counts;  ///< One a word, or none.
  MatrixView input;
  MatrixView output;  ///< The shape of `input`, or no rows.
  TrainingRecord record;
  std::shared_ptr<const void> owner;
  WordHistory word_history;
  Subwords subwords;  ///< `input` is composed of them.
  /// In place of `output`, after hierarchical softmax. They fit only the corpus that trained them.
  MatrixView nodes;
  std::vector<std::vector<std::string_view>> phrases;  ///< Those of each pass.
  std::vector<std::filesystem::path> files;            ///< Those that it was loaded from, if any.
};

struct ModelData : ModelParts {
  explicit ModelData(ModelParts parts, std::optional<Format> read_as = std::nullopt)
      : ModelParts(std::move(parts)), format(read_as), metadata(record.text()) {}

  /// `word` in the form and the letter case that training gave its words.
  std::string spelled(std::string_view word) const;
  // Each is built on first use.
  const WordIndex& index() const;
  const BucketIndex& bucket_index() const;
  const std::vector<PhraseSet>& phrase_sets() const;
  /// What each word weighs in the vector of a text: how surprising it is, or about -ln of its share
  /// of the corpus. Without counts, the shares are those of Zipf's law.
  const std::vector<float>& word_weights() const;

  /// Nothing unless it has subwords, and a row for some n-gram of `word`.
  std::optional<std::vector<float>> unseen_vector(std::string_view word) const;

  std::optional<Format> format;  ///< Of the file that it was read from, if any.

  Metadata metadata;  ///< `record`, as the public API gives it.

 private:
  mutable std::once_flag indexed_, buckets_indexed_, phrases_indexed_, weighed_;
  mutable WordIndex index_;
  mutable BucketIndex bucket_index_;
  mutable std::vector<PhraseSet> phrase_sets_;
  mutable std::vector<float> word_weights_;
};

/// Copies no vectors and builds no index, so a snapshot of a running job is cheap.
Model make_model(ModelParts parts);

/// The rows of the `count` commonest words, commonest first. After `--init` those need not be the
/// first rows. Equal or unknown counts go by the rows' order, and the UNK of `--unk` comes first.
std::vector<std::uint32_t> commonest_rows(const ModelParts& model, std::size_t count);

/// A hash of its words and vectors.
std::uint64_t fingerprint(const Model& model);

/// The same model with some other parts, which may be views of it.
Model with_parts(const Model& model, ModelParts parts);

/// A copy that has only these rows, and no trace of any other word.
Model with_only(const Model& model, std::span<const std::uint32_t> rows);

/// `Model::save`, for a caller that has made sure what it may replace. Its files are as private as
/// any at `private_as`.
void write_model(const Model& model, const std::filesystem::path& path, const SaveOptions& options,
                 Observer& observer, const std::filesystem::path& private_as = {});

/// About what `Model::save` writes for a trained model of this shape. Of `options` it takes the
/// format.
std::uint64_t saved_bytes(const std::filesystem::path& path, const SaveOptions& options,
                          const ModelParts& words, std::size_t dim, std::size_t ngram_rows = 0);

/// The files that `Model::save` would write for `path`: the file itself, then any word list.
/// Throws UsageError if neither `options` nor the extension names a format.
std::vector<std::filesystem::path> files_written(const std::filesystem::path& path,
                                                 const SaveOptions& options = {});

}  // namespace w2v
