#include "cli/answerer.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/lines.hpp"
#include "base/os/file.hpp"
#include "base/units.hpp"
#include "cli/expression.hpp"
#include "cli/results.hpp"
#include "w2v/error.hpp"

namespace w2v::cli {
namespace {

/// A query as it was understood, or why it was not.
struct Reading {
  Expression sum;
  std::string error;
};

Reading read_query(const Model& model, std::string_view query) {
  try {
    Expression sum = parse_expression(model, query);
    if (sum.text.empty()) throw UsageError("a query needs at least one word");
    for (const std::string& word : sum.plus) model.vector_for(word);
    for (const std::string& word : sum.minus) model.vector_for(word);
    return {std::move(sum)};
  } catch (const Error& error) {
    return {{}, error.what()};
  }
}

}  // namespace

void Answerer::answer_one(std::string_view query) {
  const Expression sum = parse_expression(model_, query);
  print(sum, model_.most_similar(sum.plus, sum.minus, k_));
}

void Answerer::answer_each(std::span<const std::string_view> queries) {
  constexpr std::size_t most_neighbours = 1 << 18;  // in memory at once
  const std::size_t batch = std::clamp<std::size_t>(most_neighbours / k_, 1, 4096);
  for (std::size_t first = 0; first < queries.size(); first += batch) {
    answer_batch(queries.subspan(first, std::min(batch, queries.size() - first)));
  }
}

void Answerer::answer_batch(std::span<const std::string_view> queries) {
  std::vector<Reading> readings;
  std::vector<Query> sums;
  for (const std::string_view query : queries) {
    const auto& [sum, error] = readings.emplace_back(read_query(model_, query));
    if (error.empty()) sums.push_back({sum.plus, sum.minus});
  }
  const auto answers = model_.most_similar_each(sums, k_);
  auto answer = answers.begin();
  for (std::size_t i = 0; i < queries.size(); ++i) {
    if (const auto& [sum, error] = readings[i]; error.empty()) {
      print(sum, *answer++);
    } else {
      console_.error(error);
      results_.push_back({{"query", queries[i]}, {"error", error}});
      ++failures_;
    }
  }
}

void Answerer::print(const Expression& sum, std::span<const Neighbour> neighbours) {
  const std::string& query = sum.text;
  note_unseen(console_, model_, sum.plus);
  note_unseen(console_, model_, sum.minus);
  ++answered_;
  if (console_.settings().json) {
    return results_.push_back({{"query", query}, {"neighbours", neighbours_json(neighbours)}});
  }
  print_neighbours(console_, fmt::format("Nearest to {}:", query), neighbours);
  console_.flush();
}

void Answerer::answer_lines(bool prompts) {
  if (prompts) {
    console_.message(Level::info,
                     fmt::format("{} words. Type one, or a sum such as king - man + woman. "
                                 "Ctrl-D ends.",
                                 format_count(model_.size())));
  }
  InputFile input("-");
  std::vector<char> buffer(1 << 16);
  std::string text;
  for (std::size_t size = 1; size > 0;) {
    if (prompts) std::fputs("> ", stderr);
    size = input.read(buffer);
    const std::string_view arrived(buffer.data(), size);
    const std::size_t whole = size == 0 ? 0 : arrived.rfind('\n') + 1;
    text += arrived.substr(0, whole);
    if (size == 0 || whole > 0) {
      std::vector<std::string_view> queries;
      for (const Line& line : lines_of(text)) {
        for (const Line& part : lines_of(line.text)) queries.push_back(part.text);  // at lone CRs
      }
      answer_each(queries);
      text.clear();
    }
    text += arrived.substr(whole);
  }
  if (prompts) std::fputs("\n", stderr);
}

void Answerer::finish(bool prompted) {
  if (console_.settings().json) console_.print_json({{"results", results_}});
  if (failures_ == 0 || prompted) return;
  throw Error(fmt::format("{} of {} queries had no answer", format_count(failures_),
                          format_count(answered_ + failures_)));
}

}  // namespace w2v::cli
