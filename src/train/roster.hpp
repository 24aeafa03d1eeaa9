// Which words the models of a run have, in what order, and what is known of each.
#pragma once

#include "parent/parent.hpp"
#include "w2v/corpus.hpp"

namespace w2v {

/// The parent's words keep their order, and the corpus's new ones follow. It has views of both.
class Roster {
 public:
  /// `parent` may be null. A checkpoint is of this job, so it has all of this corpus already.
  Roster(const Corpus& corpus, const Parent* parent, const Options& options);

  /// A model's parts, but for its tables and its metadata. They are views of this.
  ModelParts parts() const;

  std::size_t size() const { return words_.size(); }
  std::size_t new_words() const { return size() - parent_rows_.size(); }
  /// The row of each of the corpus's words.
  std::span<const std::uint32_t> corpus_rows() const { return corpus_rows_; }
  /// For each row before the new words', the parent's.
  std::span<const std::uint32_t> parent_rows() const { return parent_rows_; }

 private:
  struct Waiting {
    std::string_view word;
    std::uint64_t count;
    std::uint64_t idle;
  };

  /// Returns the row that each of the parent's has now, if it still has one.
  std::vector<std::uint32_t> keep_old_words(const Parent& parent,
                                            std::span<const std::uint32_t> in_text,
                                            std::uint32_t forget_after);
  void list_waiting(const Corpus& corpus, const Parent* parent, const Options& options);

  std::vector<std::string_view> words_;
  std::vector<std::uint64_t> counts_;
  std::vector<std::uint64_t> idle_;
  std::vector<std::uint32_t> corpus_rows_;
  std::vector<std::uint32_t> parent_rows_;
  std::vector<std::string_view> waiting_;
  std::vector<std::uint64_t> waiting_counts_;
  std::vector<std::uint64_t> waiting_idle_;
  std::vector<std::vector<std::string_view>> phrases_;
};

}  // namespace w2v
