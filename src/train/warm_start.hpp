// The model that a run starts from, if any, and the models that it makes.
#pragma once

#include <optional>

#include "sgd/weights.hpp"
#include "train/metadata.hpp"

namespace w2v {

/// Only the corpus's words are trained. The parent's other words never reach a device; they join
/// the trained ones when a model is made. The parent's rows keep their numbers, and new words
/// follow.
class WarmStart {
 public:
  enum class Parent {
    checkpoint,  ///< Of this job, so its counts include this corpus's.
    init,
  };

  explicit WarmStart(Corpus corpus) : corpus_(std::move(corpus)) {}
  WarmStart(Corpus corpus, Model parent, Parent kind);

  /// Words of the corpus that the parent lacks.
  std::size_t new_words() const { return new_words_; }
  /// Copies the parent's vectors into the rows of the words that it has.
  void inherit(Weights& weights) const;

  /// The model of every word. It is a view of `weights`, and changes as they do, unless the parent
  /// has other words or another order.
  Model whole(std::shared_ptr<const Weights> weights, Metadata metadata) const;

 private:
  Corpus corpus_;
  std::optional<Model> parent_;
  Parent kind_ = Parent::init;
  std::vector<std::size_t> rows_;  // of each corpus word, in the whole model
  std::size_t new_words_ = 0;
};

}  // namespace w2v
