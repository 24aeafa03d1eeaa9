// w2v eval: scores on files of analogies, of rated word pairs, and of held-out sessions.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <sstream>

#include "base/lines.hpp"
#include "base/quoting.hpp"
#include "base/units.hpp"
#include "cli/command.hpp"
#include "cli/results.hpp"
#include "os/file.hpp"
#include "w2v/error.hpp"
#include "w2v/neighbours.hpp"

namespace w2v::cli {
namespace {

struct EvalRequest {
  ModelInput input;
  std::vector<std::filesystem::path> files;
  std::size_t row_limit = Model::usual_row_limit;
  std::vector<std::string> columns;
  std::filesystem::path sessions;
  std::vector<std::filesystem::path> training;
  std::size_t k = 10;
  bool by_cosine = false;
  Options reading;  ///< For `sessions`.
};

void print_evaluation(const Evaluation& evaluation, Console& console) {
  console.print(evaluation_summary(evaluation));
  if (evaluation.sections.size() < 2) return;
  constexpr std::string_view columns = "  {:>8}  {:>8}  {:>8}  {:>9}  {}";
  console.print(fmt::format(columns, "accuracy", "correct", "answered", "questions", "section"));
  for (const Evaluation::Section& section : evaluation.sections) {
    console.print(fmt::format(columns, percentage(section.correct, section.answered),
                              format_count(section.correct), format_count(section.answered),
                              format_count(section.questions), printable(section.name)));
  }
}

void print_next_item(const NextItemScore& score, const std::filesystem::path& file,
                     Console& console) {
  console.print(fmt::format(
      "{}: recall@{} {}, MRR {} on {} of {} next items (coverage {})",
      printable(file.filename().string()), score.k, percentage(score.hits, score.answered),
      score.answered > 0 ? fmt::format("{:.3f}", score.mrr) : "n/a", format_count(score.answered),
      format_count(score.questions), percentage(score.answered, score.questions)));
  console.print(
      fmt::format("Recall@{} over all of them, with an unknown item as a miss:", score.k));
  const auto print = [&](double recall, const char* answer) {
    console.print(fmt::format("{:6.1f}%  {}", 100 * recall, answer));
  };
  print(score.overall_recall,
        score.by_cosine ? "the model's nearest, by cosine" : "the model's next");
  print(score.commonest_recall, "always the commonest items");
  if (score.counting_recall) {
    print(*score.counting_recall, "counting neighbours in the training data");
  } else {
    console.message(Level::info, "Give --train-data to see the score of counting neighbours too");
  }
}

Json score_next_item(const Model& model, const EvalRequest& request, Console& console) {
  NextItemTest test{.sessions = read_sessions(model, {request.sessions}, request.reading, console),
                    .k = request.k,
                    .by_cosine = request.by_cosine};
  if (!request.training.empty())
    test.training = read_sessions(model, request.training, request.reading, console);
  const NextItemScore score = evaluate_next_item(model, test, request.reading, console);
  if (!console.settings().json) print_next_item(score, request.sessions, console);
  if (score.answered == 0) {
    console.message(Level::warning, request.sessions.string() +
                                        ": every pair has an item that is not in the model; for a "
                                        "table of events, give --session and --item, and for items "
                                        "with spaces in them, --corpus-format baskets");
  }
  return {{"file", request.sessions.string()},
          {"kind", "next_item"},
          {"k", score.k},
          {"ranking", score.by_cosine ? "cosine" : "next"},
          {"against", request.input.against_output || !score.by_cosine ? "output" : "input"},
          {"questions", score.questions},
          {"answered", score.answered},
          {"coverage", static_cast<double>(score.answered) / score.questions},
          {"hits", score.hits},
          {"recall", score.recall},
          {"mrr", score.mrr},
          {"overall_recall", score.overall_recall},
          {"commonest_recall", score.commonest_recall},
          {"counting_recall", score.counting_recall ? Json(*score.counting_recall) : Json()}};
}

/// The flags that only --next-item takes.
void add_session_arguments(Command& command, EvalRequest& request) {
  Argument against = request.input.against_argument();
  against.help = "Score the nearest input or output vectors by cosine, and not what next ranks";
  against.default_text = "";
  against.set = [&request, set = against.set](const std::string& name) {
    set(name);
    request.by_cosine = true;
  };
  std::vector<Argument> arguments{
      count_argument("-k", "Answers among which the next item is sought", request.k),
      against,
      {"--train-data", "FILE",
       "The sessions that the model was trained on, to score counting beside it; repeatable",
       adding_to(request.training)}};
  add_named_options(arguments, request.reading,
                    {"corpus-format", "field", "session", "item", "time", "date-format", "gap",
                     "header", "dictionary", "allow-unrelated", "device", "threads"});
  for (Argument& argument : arguments) {
    argument.set = [&request, set = argument.set, flag = argument.names](const std::string& text) {
      if (request.sessions.empty()) throw UsageError(flag + " goes with --next-item");
      set(text);
    };
    command.arguments.push_back(argument);
  }
}

void run_eval(const EvalRequest& request, Console& console) {
  if (request.files.empty() && request.sessions.empty()) {
    throw UsageError("FILE is required: analogies or rated pairs, or sessions with --next-item");
  }
  const Model model = request.input.load_verified(console);
  Json results = Json::array();
  for (const std::filesystem::path& file : request.files) {
    const Evaluation evaluation = model.evaluate(file, request.row_limit, request.columns);
    results.push_back(evaluation_json(evaluation));
    if (!console.settings().json) print_evaluation(evaluation, console);
    if (evaluation.answered > 0) continue;
    console.message(
        Level::warning,
        fmt::format(
            "{}: every line has a word that is not in the model{}", file.string(),
            request.row_limit < model.size() ? "'s commonest words; raise --restrict" : ""));
  }
  if (!request.sessions.empty()) results.push_back(score_next_item(model, request, console));
  if (console.settings().json) console.print_json({{"results", results}});
}

}  // namespace

Command eval_command() {
  const auto request = std::make_shared<EvalRequest>();
  Command command{
      "eval",
      "Score a model on analogies, rated word pairs or held-out sessions",
      "w2v eval text8.w2v questions-words.txt wordsim353.tsv --restrict 30K",
      {request->input.path_argument(),
       {.names = "FILE",
        .help = "Lines of four words, or of two words and a rating",
        .set = adding_to(request->files),
        .repeats = true},
       count_argument("--restrict", "Only the N commonest words count, as questions and as answers",
                      request->row_limit),
       {"--columns", "A,B,C[,D]",
        "Those of two words and a rating, or of four words: numbers from 1, or names in the header",
        [request](const std::string& list) {
          request->columns.clear();
          std::istringstream items(list + ",");
          for (std::string item; std::getline(items, item, ',');)
            request->columns.emplace_back(trimmed(item));
        }},
       {"--next-item", "FILE",
        "Held-out sessions, one a line or as events: how often the model names the next item",
        [request](const std::string& path) { request->sessions = path; }},
       request->input.format_argument(),
       request->input.encoding_argument()},
      [request](Console& console) { run_eval(*request, console); }};
  add_session_arguments(command, *request);
  return command;
}

}  // namespace w2v::cli
