// w2v similar: the nearest words to words, or to sums of them.
#include <fmt/format.h>

#include <iostream>
#include <nlohmann/json.hpp>

#include "base/lines.hpp"
#include "base/os/terminal.hpp"
#include "base/units.hpp"
#include "cli/commands.hpp"
#include "cli/expression.hpp"
#include "cli/model_arguments.hpp"
#include "cli/results.hpp"
#include "w2v/error.hpp"

namespace w2v::cli {
namespace {

struct SimilarRequest {
  ModelInput input;
  std::vector<std::string> words;
  std::size_t k = 10;
};

/// Answers queries in turn. One that fails does not stop the rest.
class Answerer {
 public:
  Answerer(Model model, std::size_t k, Console& console)
      : model_(std::move(model)), k_(k), console_(console) {}

  void answer(std::string_view query) {
    const Expression sum = parse_expression(model_, query);
    const std::vector<Neighbour> neighbours = model_.most_similar(sum.plus, sum.minus, k_);
    ++answered_;
    if (console_.settings().json) {
      return results_.push_back({{"query", sum.text}, {"neighbours", neighbours_json(neighbours)}});
    }
    print_neighbours(console_, fmt::format("Nearest to {}:", sum.text), neighbours);
    console_.flush();
  }

  void answer_or_report(std::string_view query) {
    try {
      answer(query);
    } catch (const UnknownWord& error) {
      report(query, error);
    } catch (const UsageError& error) {
      report(query, error);
    }
  }

  void answer_lines(bool prompts) {
    if (prompts) {
      console_.message(Level::info,
                       fmt::format("{} words. Type one, or a sum such as king - man + woman. "
                                   "Ctrl-D ends.",
                                   format_count(model_.size())));
    }
    for (std::string text;;) {
      if (prompts) std::fputs("> ", stderr);
      if (!std::getline(std::cin, text)) break;
      for (const Line& line : lines_of(text)) answer_or_report(line.text);
    }
    if (prompts) std::fputs("\n", stderr);
  }

  /// A mistake at a prompt has been seen and dealt with, so it does not fail the command.
  void finish(bool prompted) {
    if (console_.settings().json) console_.print_json({{"results", results_}});
    if (failures_ == 0 || prompted) return;
    throw Error(fmt::format("{} of {} queries had no answer", format_count(failures_),
                            format_count(answered_ + failures_)));
  }

 private:
  void report(std::string_view query, const Error& error) {
    console_.error(error.what());
    results_.push_back({{"query", query}, {"error", error.what()}});
    ++failures_;
  }

  Model model_;
  std::size_t k_;
  Console& console_;
  Json results_ = Json::array();
  std::size_t answered_ = 0;
  std::size_t failures_ = 0;
};

/// Each argument is a query, except that a lone + or - joins those on its two sides.
std::vector<std::string> joined_at_signs(const std::vector<std::string>& words) {
  std::vector<std::string> queries;
  for (std::size_t i = 0; i < words.size(); ++i) {
    if ((words[i] == "+" || words[i] == "-") && i > 0 && i + 1 < words.size()) {
      queries.back() += fmt::format(" {} {}", words[i], words[i + 1]);
      ++i;
    } else {
      queries.push_back(words[i]);
    }
  }
  return queries;
}

void run_similar(const SimilarRequest& request, Console& console) {
  const std::vector<std::string> queries = joined_at_signs(request.words);
  if (queries.empty() && request.input.path == "-") {
    throw UsageError("standard input cannot give both the model and the words; name the words");
  }
  const bool prompts = queries.empty() && is_terminal(stdin);
  Answerer answerer(request.input.load_quickly(console), request.k, console);
  if (queries.empty()) {
    answerer.answer_lines(prompts);
  } else if (queries.size() == 1) {
    answerer.answer(queries[0]);
  } else {
    for (const std::string& query : queries) answerer.answer_or_report(query);
  }
  answerer.finish(prompts);
}

}  // namespace

Command similar_command() {
  const auto request = std::make_shared<SimilarRequest>();
  return {"similar",
          "Print the nearest words",
          "w2v similar text8.w2v paris 'king - man + woman'",
          {request->input.path_argument(),
           {.names = "WORD",
            .help = "Words or sums of words; with none, they are read from stdin, one a line",
            .set = [request](const std::string& word) { request->words.push_back(word); },
            .repeats = true},
           count_argument("-k", "Neighbours for each", request->k),
           request->input.format_argument()},
          [request](Console& console) { run_similar(*request, console); }};
}

}  // namespace w2v::cli
