// w2v eval: scores on files of analogies and of rated word pairs.
#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <sstream>

#include "base/lines.hpp"
#include "base/os/terminal.hpp"
#include "base/units.hpp"
#include "cli/commands.hpp"
#include "cli/model_arguments.hpp"
#include "cli/results.hpp"

namespace w2v::cli {
namespace {

struct EvalRequest {
  ModelInput input;
  std::vector<std::filesystem::path> files;
  std::size_t row_limit = Model::usual_row_limit;
  std::vector<std::string> columns;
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

void run_eval(const EvalRequest& request, Console& console) {
  const Model model = request.input.load_verified(console);
  Json results = Json::array();
  for (const std::filesystem::path& file : request.files) {
    const Evaluation evaluation = model.evaluate_columns(file, request.columns, request.row_limit);
    results.push_back(evaluation_json(evaluation));
    if (!console.settings().json) print_evaluation(evaluation, console);
    if (evaluation.answered > 0) continue;
    console.message(
        Level::warning,
        fmt::format(
            "{}: every line has a word that is not in the model{}", file.string(),
            request.row_limit < model.size() ? "'s commonest words; raise --restrict" : ""));
  }
  if (console.settings().json) console.print_json({{"results", results}});
}

}  // namespace

Command eval_command() {
  const auto request = std::make_shared<EvalRequest>();
  return {
      "eval",
      "Score a model on analogies and rated word pairs",
      "w2v eval text8.w2v questions-words.txt wordsim353.tsv --restrict 30K",
      {request->input.path_argument(),
       {.names = "FILE",
        .help = "Lines of four words, or of two words and a rating",
        .set = [request](const std::string& path) { request->files.emplace_back(path); },
        .required = true,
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
       request->input.format_argument()},
      [request](Console& console) { run_eval(*request, console); }};
}

}  // namespace w2v::cli
