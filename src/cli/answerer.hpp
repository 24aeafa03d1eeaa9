// Answers the queries of `w2v similar`, many in one pass over the vectors.
#pragma once

#include <nlohmann/json.hpp>
#include <span>

#include "cli/console.hpp"
#include "cli/expression.hpp"
#include "w2v/model.hpp"

namespace w2v::cli {

class Answerer {
 public:
  Answerer(Model model, std::size_t k, Console& console)
      : model_(std::move(model)), k_(k), console_(console) {}

  /// Throws if it has no answer.
  void answer_one(std::string_view query);
  /// In order. One that fails does not stop the rest.
  void answer_each(std::span<const std::string_view> queries);
  /// Standard input's. It takes all that have arrived together, and never waits for more.
  void answer_lines(bool prompts);
  /// A mistake at a prompt has been seen and dealt with, so it does not fail the command.
  void finish(bool prompted);

 private:
  void answer_batch(std::span<const std::string_view> queries);
  void print(const Expression& sum, std::span<const Neighbour> neighbours);

  Model model_;
  std::size_t k_;
  Console& console_;
  Json results_ = Json::array();
  std::size_t answered_ = 0;
  std::size_t failures_ = 0;
};

}  // namespace w2v::cli
