// How often a model names the item that came next, beside two answers that need no model.
#include <limits>
#include <unordered_map>

#include "corpus/corpus_data.hpp"
#include "model/model_data.hpp"
#include "query/devices.hpp"
#include "query/next_ranking.hpp"
#include "w2v/next.hpp"

namespace w2v {
namespace {

constexpr std::uint32_t session_end = EncodedCorpus::line_end;

/// The model's items are its rows, and others get the numbers after those.
class ItemNumbers {
 public:
  explicit ItemNumbers(const Model& model) : model_(model) {}

  std::size_t size() const { return model_.size() + others_.size(); }

  /// All of its items, with phrases joined, and `session_end` after each session.
  std::vector<std::uint32_t> of(const Corpus& corpus) {
    const CorpusData& data = corpus.data();
    std::vector<std::uint32_t> numbers;
    for (const std::string& word : data.words) numbers.push_back(number_of(word));
    std::vector<std::uint32_t> items;
    std::vector<std::string> session;
    const auto end_session = [&] {
      for (const std::string& item : model_.join_phrases(std::exchange(session, {})))
        items.push_back(number_of(item));
      items.push_back(session_end);
    };
    std::array<std::uint32_t, EncodedCorpus::segment_capacity> entries{};
    for (std::uint64_t segment = 0; segment < data.encoded->segments(); ++segment) {
      for (const std::uint32_t id :
           std::span(entries).first(data.encoded->read({segment}, entries))) {
        if (id == session_end) {
          end_session();
        } else if (model_.data().phrases.empty()) {
          items.push_back(numbers[id]);
        } else {
          session.push_back(data.words[id]);
        }
      }
    }
    end_session();
    return items;
  }

 private:
  std::uint32_t number_of(const std::string& item) {
    if (const auto row = model_.find(item)) return *row;
    return others_.try_emplace(item, size()).first->second;
  }

  const Model& model_;
  std::unordered_map<std::string, std::uint32_t> others_;
};

struct Question {
  std::span<const std::uint32_t> session;
  std::uint32_t next;

  std::uint32_t last() const { return session.back(); }

  /// From 1, and without the last item. 0 if the next is not among the first `k`.
  template <class Answers>
  std::size_t rank_among(const Answers& answers, std::size_t k) const {
    std::size_t rank = 0;
    for (const std::uint32_t item : answers) {
      if (item != last() && ++rank <= k && item == next) return rank;
    }
    return 0;
  }
};

std::vector<Question> questions_in(std::span<const std::uint32_t> items) {
  std::vector<Question> questions;
  for (std::size_t start = 0, i = 0; i < items.size(); ++i) {
    if (items[i] == session_end) start = i + 1;
    if (i > start && items[i] != items[i - 1])
      questions.push_back({items.subspan(start, i - start), items[i]});
  }
  return questions;
}

/// Those that one search answers. A cosine heeds only the last item, so there they are many.
std::vector<std::span<const Question>> alike_questions(std::span<Question> questions,
                                                       bool by_cosine) {
  if (by_cosine) std::ranges::stable_sort(questions, {}, &Question::last);
  std::vector<std::span<const Question>> groups;
  for (std::size_t first = 0, end = 1; first < questions.size(); first = end++) {
    while (by_cosine && end < questions.size() && questions[end].last() == questions[first].last())
      ++end;
    groups.emplace_back(questions.subspan(first, end - first));
  }
  return groups;
}

/// Sets the hits, the recall and the MRR.
void score_model(const Model& model, std::span<Question> questions, const Options& options,
                 Observer& observer, NextItemScore& score) {
  const auto ranking = score.by_cosine ? std::nullopt : std::make_optional<NextRanking>(model);
  const MatrixView table = ranking ? ranking->table() : model.searched_vectors();
  const std::vector groups = alike_questions(questions, score.by_cosine);
  const std::size_t found = std::min(score.k, table.rows - 1) + 1;
  const NearestRows search = make_search(table, groups.size(), found, options, observer);
  const std::size_t batch = queries_at_once(found, options.threads);
  double reciprocal_ranks = 0;
  for (std::size_t g = 0; g < groups.size();) {
    if (observer.stop_requested()) throw Stopped("Stopped.");
    const std::size_t count = std::min(batch, groups.size() - g);
    std::vector<float> queries;
    for (const std::span<const Question> group : std::span(groups).subspan(g, count)) {
      if (ranking) {
        ranking->append_query(group[0].session, queries);
      } else {
        std::ranges::copy(model.vectors().row(group[0].last()), std::back_inserter(queries));
      }
    }
    for (const std::vector<Match>& matches :
         search({queries.data(), count, table.dim, table.dim})) {
      std::vector<std::uint32_t> rows(matches.size());
      std::ranges::transform(matches, rows.begin(),
                             [&](const Match& match) { return model.searched_row(match.row); });
      for (const Question& question : groups[g++]) {
        const std::size_t rank = question.rank_among(rows, score.k);
        score.hits += rank > 0 ? 1 : 0;
        reciprocal_ranks += rank > 0 ? 1.0 / rank : 0;
      }
    }
  }
  const double answered =
      questions.empty() ? std::numeric_limits<double>::quiet_NaN() : questions.size();
  score.recall = score.hits / answered;
  score.mrr = reciprocal_ranks / answered;
}

/// It counts around one item at a time, so that it needs no table of all pairs.
std::size_t hits_of_counting(std::span<const Question> questions,
                             std::span<const std::uint32_t> training, std::size_t items,
                             std::size_t k) {
  constexpr std::int64_t window = 5;
  struct Asked {
    std::vector<Question> questions;
    std::vector<std::int64_t> places;  // in the training data
  };
  std::unordered_map<std::uint32_t, Asked> asked;
  for (const Question& question : questions) asked[question.last()].questions.push_back(question);
  for (std::int64_t place = 0; place < std::ssize(training); ++place) {
    if (const auto item = asked.find(training[place]); item != asked.end())
      item->second.places.push_back(place);
  }

  std::size_t hits = 0;
  std::vector<std::uint64_t> sixtieths(items);  // whole numbers, so that ties are exact
  for (const auto& [item, about] : asked) {
    std::vector<std::uint32_t> near;
    for (const std::int64_t place : about.places) {
      for (const std::int64_t side : {-1, 1}) {
        for (std::int64_t distance = 1; distance <= window; ++distance) {
          const std::int64_t at = place + side * distance;
          if (at < 0 || training[at] == session_end) break;
          if (sixtieths[training[at]] == 0) near.push_back(training[at]);
          sixtieths[training[at]] += 60 / distance;
        }
      }
    }
    const std::span best = std::span(near).first(std::min(near.size(), std::min(k, items) + 1));
    std::ranges::partial_sort(near, near.begin() + std::ssize(best), {}, [&](std::uint32_t other) {
      return std::pair(~sixtieths[other], other);
    });
    for (const Question& question : about.questions)
      hits += question.rank_among(best, k) > 0 ? 1 : 0;
    for (const std::uint32_t other : near) sixtieths[other] = 0;
  }
  return hits;
}

}  // namespace

NextItemScore evaluate_next_item(const Model& model, const NextItemTest& test,
                                 const Options& options, Observer& observer) {
  if (test.k == 0) throw UsageError("k must be 1 or more");
  const bool searches_otherwise = model.searched_vectors().data != model.vectors().data;
  NextItemScore score{
      .k = test.k, .by_cosine = test.by_cosine || searches_otherwise || !NextRanking::suits(model)};
  ItemNumbers numbers(model);
  const std::vector<std::uint32_t> items = numbers.of(test.sessions);
  std::vector<Question> questions = questions_in(items);
  if (questions.empty()) throw Error("the held-out data has no session with two different items");
  score.questions = questions.size();
  const auto share = [&](std::size_t hits) { return static_cast<double>(hits) / score.questions; };

  const std::vector<std::uint32_t> commonest =
      commonest_rows(model.data(), std::min(test.k, model.size()) + 1);
  score.commonest_recall = share(std::ranges::count_if(questions, [&](const Question& question) {
    return question.rank_among(commonest, test.k) > 0;
  }));
  if (test.training) {
    const std::vector<std::uint32_t> training = numbers.of(*test.training);
    std::vector<bool> is_seen(numbers.size());
    for (const std::uint32_t item : training) {
      if (item != session_end) is_seen[item] = true;
    }
    if (2 * std::count(is_seen.begin(), is_seen.begin() + std::ssize(model.data().words), true) <
        std::ssize(model.data().words))
      observer.notify(
          Level::warning,
          "the training data lacks most of the model's items, so the score of counting is too low");
    score.counting_recall = share(hits_of_counting(questions, training, numbers.size(), test.k));
  }

  std::erase_if(questions, [&](const Question& question) {
    return std::max(question.last(), question.next) >= model.size();
  });
  score.answered = questions.size();
  score_model(model, questions, options, observer, score);
  score.overall_recall = share(score.hits);
  return score;
}

NextItemScore evaluate_next_item(const Model& model, const std::filesystem::path& file,
                                 std::size_t k, const Options& options, Observer& observer) {
  return evaluate_next_item(model,
                            {.sessions = read_sessions(model, {file}, options, observer), .k = k},
                            options, observer);
}

}  // namespace w2v
