// From a table of events, in any order, to a line of items for each session.
#include <fmt/format.h>
#include <xxhash.h>

#include "base/quoting.hpp"
#include "corpus/counter.hpp"
#include "corpus/events/event_sorter.hpp"
#include "corpus/events/timeline.hpp"
#include "corpus/sources/documents.hpp"
#include "corpus/sources/name_table.hpp"
#include "io/columns.hpp"

namespace w2v {
namespace {

class EventLog {
 public:
  EventLog(Reading& reading, std::stop_token stop)
      : reading_(reading),
        options_(reading.options),
        stop_(std::move(stop)),
        columns_{options_.session, options_.item},
        items_(reading),
        timeline_(options_.date_format, options_.gap > 0),
        sorter_(options_) {
    if (!options_.time.empty()) columns_.push_back(options_.time);
  }

  std::uint64_t read_document(const Document& document, Lookahead& text) {
    const TableLayout layout = find_columns(text, columns_, document.name);
    ColumnReader rows(text, layout, document.name);
    std::array<Skipped, 3> skipped;
    // Columns that were given by number may still have names.
    for (bool may_be_header = layout.header.empty(); rows.next(); may_be_header = false) {
      throw_if_stopped(stop_);
      std::size_t missing = 0;
      while (missing < columns_.size() && !is_missing(rows[missing])) ++missing;
      if (missing < columns_.size()) {
        skipped[missing].add(rows.table().line());
      } else if (!add_event(rows) && !may_be_header) {
        refuse_time(rows);
      }
    }
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      reading_.diagnostics.add_skipped(in_quotes(columns_[i]), skipped[i], document);
    }
    items_.end_document(document);
    return 1;
  }

  void count_sessions() {
    end_run();
    static constexpr std::array<char, token_padding> padding{};
    const std::string_view line_end(padding.data(), 0);
    Counter counter(*reading_.shards, reading_.plan);
    std::vector<std::string_view> tokens;
    std::optional<Event> last;
    std::uint64_t events = 0;
    std::uint64_t sessions = 0;
    std::move(sorter_).merge([&](const Event& event) {
      if (!last || event.session != last->session ||
          (options_.gap > 0 && event.time - last->time > options_.gap)) {
        tokens.push_back(line_end);
        ++sessions;
      }
      tokens.push_back(items_[event.item]);
      ++events;
      last = event;
      if (tokens.size() < 256) return;
      throw_if_stopped(stop_);
      counter.add(tokens);
      tokens.clear();
    });
    tokens.push_back(line_end);
    counter.add(tokens);
    counter.end_segment();
    reading_.diagnostics.add_remark(
        Level::info, "events", {},
        fmt::format("Read {} in {}, ordered {}", count_of(events, "event"),
                    count_of(sessions, "session"),
                    timeline_.has_times()
                        ? fmt::format("by {} as {}", in_quotes(options_.time), timeline_.describe())
                        : "as the rows are"));
  }

 private:
  enum Column { session, item, time };

  /// Returns false if its time cannot be read.
  bool add_event(const ColumnReader& row) {
    const std::optional<std::uint32_t> id = items_.add(row[item], row.table().line());
    if (!id) return true;
    if (columns_.size() > time && !timeline_.add(row[time])) return false;
    if (sorter_.add(XXH3_64bits(row[session].data(), row[session].size()), *id)) end_run();
    reading_.supervisor.advance(1, 0);
    return true;
  }

  void end_run() { sorter_.end_run(timeline_.take(reading_.source.subject)); }

  [[noreturn]] void refuse_time(const ColumnReader& row) const {
    const bool has_form = timeline_.has_times() || !options_.date_format.empty();
    row.table().fail(fmt::format(
        "has the time {}, {}; write all times alike, and give an unusual form with --date-format, "
        "such as '%d.%m.%Y %H:%M'",
        in_quotes(row[time]),
        has_form ? "where times are read as " + timeline_.describe()
                 : "which is neither a number nor a usual form of date"));
  }

  Reading& reading_;
  const Options& options_;
  std::stop_token stop_;
  std::vector<std::string> columns_;
  NameTable items_;
  Timeline timeline_;
  EventSorter sorter_;
};

}  // namespace

Corpus read_events(Reading& reading) {
  reading.supervisor.run(1, [&](const std::stop_token& stop) {
    EventLog log(reading, stop);
    for (std::size_t i = 0; i < reading.source.files.size(); ++i) {
      visit_documents(reading, i, stop, std::bind_front(&EventLog::read_document, &log));
    }
    log.count_sessions();
  });
  return reading.finish();
}

}  // namespace w2v
