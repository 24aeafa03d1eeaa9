#include "cli/results.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

#include "base/quoting.hpp"
#include "base/units.hpp"

namespace w2v::cli {
namespace {

std::string correlation_text(double correlation) {
  return std::isnan(correlation) ? "n/a" : fmt::format("{:.3f}", correlation);
}

std::size_t correct_answers(const Evaluation& evaluation) {
  std::size_t correct = 0;
  for (const Evaluation::Section& section : evaluation.sections) correct += section.correct;
  return correct;
}

template <class Ranked>
void print_ranking(Console& console, std::string_view heading, std::span<const Ranked> ranking) {
  console.print(printable(heading));
  for (const auto& [word, number] : ranking)
    console.print(fmt::format("{:7.3f}  {}", number, printable(word)));
}

// Further digits would only be those of widening a float.
template <class Ranked>
Json ranking_json(std::span<const Ranked> ranking, const char* name) {
  Json list = Json::array();
  for (const auto& [word, number] : ranking)
    list.push_back({{"word", word}, {name, std::round(number * 1e6) / 1e6}});
  return list;
}

}  // namespace

void print_neighbours(Console& console, std::string_view heading,
                      std::span<const Neighbour> neighbours) {
  print_ranking(console, heading, neighbours);
}

void print_neighbours(Console& console, std::string_view heading,
                      std::span<const Suggestion> suggestions) {
  print_ranking(console, heading, suggestions);
}

Json neighbours_json(std::span<const Neighbour> neighbours) {
  return ranking_json(neighbours, "cosine");
}

Json neighbours_json(std::span<const Suggestion> suggestions) {
  return ranking_json(suggestions, "score");
}

void note_unseen(Console& console, const Model& model, std::span<const std::string> words) {
  for (const std::string& word : words) {
    if (model.find(word)) continue;
    console.message(
        Level::info,
        in_quotes(word) + " is not in the vocabulary, so its vector is made of its n-grams");
  }
}

std::string percentage(std::size_t part, std::size_t whole) {
  return whole == 0 ? "n/a" : fmt::format("{:.1f}%", 100.0 * part / whole);
}

std::string evaluation_summary(const Evaluation& evaluation) {
  const bool analogies = evaluation.kind == Evaluation::Kind::analogies;
  const std::string score =
      analogies ? "accuracy " + percentage(correct_answers(evaluation), evaluation.answered)
                : fmt::format("Spearman {}, Pearson {}", correlation_text(evaluation.spearman),
                              correlation_text(evaluation.pearson));
  std::string reading;
  if (evaluation.columns.size() < evaluation.file_columns ||
      !std::ranges::is_sorted(evaluation.columns)) {
    reading = fmt::format(", columns {} of {}", fmt::join(evaluation.columns, ","),
                          evaluation.file_columns);
  }
  if (evaluation.skipped > 0) {
    reading += fmt::format(", {} skipped for an empty cell", count_of(evaluation.skipped, "line"));
  }
  return fmt::format("{}: {} on {} of {} {} (coverage {}, row limit {}{})",
                     printable(evaluation.file.filename().string()), score,
                     format_count(evaluation.answered), format_count(evaluation.questions),
                     analogies ? "analogies" : "pairs",
                     percentage(evaluation.answered, evaluation.questions),
                     format_count(evaluation.row_limit), reading);
}

// An undefined score is NaN, which JSON writes as null.
Json evaluation_json(const Evaluation& evaluation) {
  const bool analogies = evaluation.kind == Evaluation::Kind::analogies;
  const auto share = [](std::size_t part, std::size_t whole) {
    return whole == 0 ? NAN : static_cast<double>(part) / whole;
  };
  Json json{{"file", evaluation.file.string()},
            {"kind", analogies ? "analogies" : "word_pairs"},
            {"row_limit", evaluation.row_limit},
            {"questions", evaluation.questions},
            {"answered", evaluation.answered},
            {"coverage", share(evaluation.answered, evaluation.questions)},
            {"columns", evaluation.columns},
            {"skipped", evaluation.skipped}};
  if (!analogies) {
    json["pearson"] = evaluation.pearson;
    json["spearman"] = evaluation.spearman;
    return json;
  }
  json["correct"] = correct_answers(evaluation);
  json["accuracy"] = evaluation.accuracy;
  for (const Evaluation::Section& section : evaluation.sections) {
    json["sections"].push_back({{"name", section.name},
                                {"questions", section.questions},
                                {"answered", section.answered},
                                {"correct", section.correct},
                                {"accuracy", share(section.correct, section.answered)}});
  }
  return json;
}

std::string describe_build() {
  const BuildInfo build = build_info();
  if (build.cuda_version.empty()) return fmt::format("w2v {}, built without CUDA", build.version);
  std::string text = fmt::format("w2v {}, CUDA {} for", build.version, build.cuda_version);
  for (const int architecture : build.architectures) text += fmt::format(" sm_{}", architecture);
  return text + ", and PTX for later cards";
}

Json machine_json(const Machine& machine) {
  const BuildInfo build = build_info();
  Json cards = Json::array();
  for (const Card& card : machine.cards) {
    cards.push_back({{"name", card.name},
                     {"device", card.device},
                     {"compute_capability", card.compute_capability},
                     {"total_bytes", card.total_bytes},
                     {"free_bytes", card.free_bytes},
                     {"verdict", card.verdict.code},
                     {"explanation", card.verdict.text}});
  }
  return {{"version", build.version},
          {"cuda_version", build.cuda_version},
          {"architectures", build.architectures},
          {"cpu", machine.cpu},
          {"threads", machine.threads},
          {"simd", machine.simd},
          {"driver_version", machine.driver_version},
          {"driver_cuda_version", machine.driver_cuda_version},
          {"wsl", machine.wsl},
          {"cards", cards},
          {"verdict", machine.verdict.code},
          {"explanation", machine.verdict.text}};
}

}  // namespace w2v::cli
