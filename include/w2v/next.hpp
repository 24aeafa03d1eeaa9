// What is likely to come next in a session, and how often that is right.
#pragma once

#include <filesystem>
#include <optional>

#include "w2v/corpus.hpp"
#include "w2v/model.hpp"
#include "w2v/options.hpp"

namespace w2v {

struct Suggestion {
  std::string word;
  float score = 0;  ///< About the natural logarithm of its chance.
};

struct Suggestions {
  std::vector<Suggestion> items;  ///< Best first.
  /// The session's items that the model has. With none, it gets the commonest.
  std::size_t known = 0;
  std::size_t unknown = 0;  ///< Those that it lacks, which were skipped.
};

/// It ranks items by their output vectors against the session's input vectors, and by their
/// popularity. Each earlier item of a session weighs less than the one after it. It holds a copy
/// of one table, is cheap to copy itself, and is safe to use from several threads.
class Recommender {
 public:
  /// Throws unless the model has output vectors and counts, as a trained .w2v does.
  explicit Recommender(const Model& model);

  /// The `k` likeliest for each session, in one pass over the vectors. A session's last item is
  /// never among them, and with `only_new` none of its items is.
  std::vector<Suggestions> next(std::span<const std::vector<std::string>> sessions,
                                std::size_t k = 10, bool only_new = false) const;

  /// Writes those of each single item as TSV: item, rank, next and score, under a header. Of
  /// `options` it takes `device`, `threads`, `gpu_memory` and `overwrite`.
  void save(const std::filesystem::path& path, std::size_t k = 10, const Options& options = {},
            Observer& observer = no_observer()) const;

 private:
  std::shared_ptr<const class NextRanking> ranking_;
};

/// Sessions, read as the model's own were: from lines of items, or from a table with the model's
/// columns or those of `options`. Every item is kept.
Corpus read_sessions(const Model& model, const std::vector<std::filesystem::path>& paths,
                     const Options& options = {}, Observer& observer = no_observer());

struct NextItemTest {
  Corpus sessions;                 ///< Held out.
  std::optional<Corpus> training;  ///< For the score of counting.
  std::size_t k = 10;
  /// Scores the last item's nearest by cosine, and not a Recommender. So do models that cannot
  /// make one, and those from `against_output` or `among_commonest`.
  bool by_cosine = false;
};

/// Each question is a session up to some item, and the different one that follows.
struct NextItemScore {
  std::size_t k = 0;
  std::size_t questions = 0;
  std::size_t answered = 0;  ///< Those whose two items the model has.
  std::size_t hits = 0;      ///< Those of them where the second is among the model's `k` first.
  double recall = 0;         ///< Hits over answered. NaN where undefined.
  double mrr = 0;            ///< The mean over those of one over the rank, with 0 for a miss.
  bool by_cosine = false;

  // Hits over all questions: the model's, and those of two answers that need no model.
  double overall_recall = 0;
  double commonest_recall = 0;  ///< Always the commonest items.
  /// The items most often within 5 places of the last in training, each time counting 1 / distance.
  std::optional<double> counting_recall;
};

/// Of `options` it takes `device`, `threads` and `gpu_memory`.
NextItemScore evaluate_next_item(const Model& model, const NextItemTest& test,
                                 const Options& options = {}, Observer& observer = no_observer());
/// The same for what `read_sessions` finds in `file`.
NextItemScore evaluate_next_item(const Model& model, const std::filesystem::path& file,
                                 std::size_t k = 10, const Options& options = {},
                                 Observer& observer = no_observer());

}  // namespace w2v
