// w2v next: what is likely to follow a session.
#include "w2v/next.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "base/lines.hpp"
#include "base/quoting.hpp"
#include "base/units.hpp"
#include "cli/queries.hpp"
#include "cli/results.hpp"
#include "os/process.hpp"

namespace w2v::cli {
namespace {

using Session = std::vector<std::string>;

struct NextRequest {
  ModelInput input;
  Session items;
  std::size_t k = 10;
  bool only_new = false;
  AllWords all;
};

Session split_session(std::string_view line, std::string_view separators) {
  Session items;
  while (!line.empty()) {
    const std::string_view cell = line.substr(0, line.find_first_of(separators));
    line.remove_prefix(std::min(cell.size() + 1, line.size()));
    if (!trimmed(cell).empty()) items.emplace_back(trimmed(cell));
  }
  return items;
}

/// Items may have spaces or commas in them. So a line is split in whichever way makes most of it
/// known.
Session session_of(const Model& model, std::string_view line) {
  const auto known_bytes = [&](const Session& items) {
    std::size_t bytes = 0;
    for (const std::string& item : items) bytes += model.find(item) ? item.size() + 1 : 0;
    return bytes;
  };
  Session best = split_session(line, " \t");
  std::size_t most = known_bytes(best);
  for (const char* separator : {"\t", ",", ";"}) {
    if (most > line.size()) break;
    Session other = split_session(line, separator);
    if (const std::size_t known = known_bytes(other); known > most)
      best = std::move(other), most = known;
  }
  return best;
}

class NextPrinter {
 public:
  NextPrinter(const Model& model, const NextRequest& request, Console& console)
      : recommender_(model), request_(request), console_(console) {}

  void answer(std::span<const Session> sessions) {
    constexpr std::size_t most_suggestions = 1 << 18;  // in memory at once
    const std::size_t batch = std::max<std::size_t>(most_suggestions / request_.k, 1);
    for (std::size_t i = 0; i < sessions.size();) {
      for (const Suggestions& suggestions :
           recommender_.next(sessions.subspan(i, std::min(batch, sessions.size() - i)), request_.k,
                             request_.only_new))
        print(sessions[i++], suggestions);
    }
    console_.flush();
  }

  void finish() {
    if (console_.settings().json) console_.print_json({{"results", results_}});
    if (skipped_items_ > 0)
      console_.message(Level::info, fmt::format("Skipped {} that the model lacks",
                                                count_of(skipped_items_, "item")));
    if (unknown_sessions_ == 0) return;
    console_.message(Level::warning,
                     fmt::format("{} had no item that the model knows, and got the commonest items",
                                 count_of(unknown_sessions_, "session")));
  }

 private:
  void print(const Session& session, const Suggestions& suggestions) {
    const std::string query = fmt::to_string(fmt::join(session, " "));
    unknown_sessions_ += suggestions.known == 0 ? 1 : 0;
    if (suggestions.known > 0) skipped_items_ += suggestions.unknown;
    if (console_.settings().json) {
      return results_.push_back({{"query", query},
                                 {"neighbours", neighbours_json(suggestions.items)},
                                 {"known", suggestions.known}});
    }
    print_neighbours(console_,
                     suggestions.known > 0
                         ? fmt::format("Next after {}:", query)
                         : fmt::format("The commonest items, as none of '{}' is known:", query),
                     suggestions.items);
  }

  Recommender recommender_;
  const NextRequest& request_;
  Console& console_;
  Json results_ = Json::array();
  std::size_t unknown_sessions_ = 0;
  std::size_t skipped_items_ = 0;
};

void run_next(const NextRequest& request, Console& console) {
  if (request.all.is_wanted()) {
    request.all.check(request.items.size(), request.input.path);
    const Model model = request.input.load_verified(console);
    Recommender(model).save(request.all.output, request.k, request.all.options, console);
    return request.all.report(console, "likeliest after", std::min(request.k, model.size() - 1),
                              model.size());
  }
  if (request.items.empty() && request.input.path == "-")
    throw UsageError("standard input cannot give both the model and the sessions; name the items");
  const Model model = request.input.load_quickly(console);
  NextPrinter printer(model, request, console);
  if (request.items.size() > 1) {
    printer.answer({&request.items, 1});
  } else if (request.items.size() == 1) {  // a whole session may be in quotes
    printer.answer(std::array{session_of(model, request.items[0])});
  } else {
    const auto answer = [&](std::span<const std::string_view> lines) {
      std::vector<Session> sessions;
      for (const std::string_view line : lines) sessions.push_back(session_of(model, line));
      printer.answer(sessions);
    };
    read_query_lines(is_terminal(stdin), answer, true);
  }
  printer.finish();
}

}  // namespace

Command next_command() {
  const auto request = std::make_shared<NextRequest>();
  Command command{
      "next",
      "Print the items that are likeliest to follow a session",
      "w2v next shop.w2v tent sleeping-bag",
      {request->input.path_argument(),
       {.names = "ITEM",
        .help = "A session's items, in order; with none, sessions are read from stdin, one a line",
        .set = [request](const std::string& item) { request->items.push_back(item); },
        .repeats = true},
       count_argument("-k", "Items for each session", request->k),
       {"--only-new", "", "Leave out all that the session already has, and not only its last item",
        [request](const std::string& text) { request->only_new = text == "true"; }}},
      [request](Console& console) { run_next(*request, console); }};
  request->all.add_arguments(command, "every item's list");
  return command;
}

}  // namespace w2v::cli
