#include "corpus/events/baskets.hpp"

#include <map>
#include <set>

#include "base/lines.hpp"
#include "corpus/sources/documents.hpp"
#include "io/columns.hpp"
#include "text/prose.hpp"

namespace w2v {
namespace {

char commonest_separator(std::string_view head) {
  return *std::ranges::max_element(std::string_view(",;\t|"), {},
                                   [&](char c) { return std::ranges::count(head, c); });
}

/// As in "Item 1,Item 2,Item 3", or a data frame's "0,1,2".
bool numbers_columns(const Row& row) {
  const auto ends_in = [&](std::size_t first) {
    const std::string stem = row.back().substr(0, row.back().find_last_not_of("0123456789") + 1);
    for (std::size_t i = 0; i < row.size(); ++i) {
      if (row[i] != stem + std::to_string(first + i)) return false;
    }
    return row.size() > 2;
  };
  return ends_in(0) || ends_in(1);
}

/// Titles and a header are told by their cells, none of which comes again, where most items do.
std::size_t count_titles(std::span<const Row> rows) {
  std::map<std::string_view, std::size_t> counts;
  std::size_t cells = 0;
  for (const Row& row : rows) {
    for (const std::string& cell : row) cells += cell.empty() ? 0 : (++counts[cell], 1);
  }
  const auto is_title = [&](const Row& row) {
    return std::ranges::all_of(
        row, [&](const std::string& cell) { return cell.empty() || counts[cell] == 1; });
  };
  if (4 * counts.size() > cells)
    return rows.size() > 1 && rows[0].size() == rows[1].size() && numbers_columns(rows[0]) ? 1 : 0;
  return std::find_if_not(rows.begin(), rows.begin() + std::min<std::size_t>(rows.size(), 5),
                          is_title) -
         rows.begin();
}

/// A comment, or the line that tells Excel the separator. A hashtag is an item.
bool is_note(const Row& row) {
  return !row.empty() && (row[0].starts_with("# ") || row[0] == "sep=");
}

std::size_t count_rows_above(std::span<const Row> rows, bool has_header) {
  const std::size_t notes = std::ranges::find_if_not(rows, is_note) - rows.begin();
  return notes + std::max<std::size_t>(count_titles(rows.subspan(notes)), has_header ? 1 : 0);
}

class Baskets {
 public:
  Baskets(CorpusLoader& loader, std::stop_token stop)
      : loader_(loader),
        stop_(std::move(stop)),
        items_(loader),
        counter_(*loader.shards, loader.budget) {}

  std::uint64_t read_document(const Document& document, Lookahead& text) {
    TableLayout layout{.separator = commonest_separator(head_of(text)), .width = SIZE_MAX};
    const std::optional<bool> has_header = loader_.options.header;
    if (has_header != false) {
      layout.rows_above = count_rows_above(sample_rows(text, layout.separator, false, 2000),
                                           has_header.has_value());
    }
    ColumnReader rows(text, layout, document.name, 0);
    counter_.move_to(document.place.file, document.place.chunk);
    while (rows.next()) {
      throw_if_stopped(stop_);
      if (rows.table().lines() > 1)
        rows.fail("opens a quote that a later line closes, so baskets would be merged; remove it");
      for (const std::string_view cell : rows.table().cells()) {
        if (const auto id = is_missing(cell) ? std::nullopt : items_.add(cell, rows.line()))
          count(items_[*id]);
      }
      count({padding.data(), 0});
      loader_.progress.advance(rows.table().cells().size(), 0);
    }
    loader_.diagnostics.add_table(rows, document);
    items_.end_document(document);
    return 1;
  }

  void finish() { counter_.end_shard(); }

 private:
  static constexpr std::array<char, token_padding> padding{};

  void count(std::string_view token) { counter_.add({&token, 1}); }

  CorpusLoader& loader_;
  std::stop_token stop_;
  NameTable items_;
  Counter counter_;
};

}  // namespace

std::optional<char> basket_separator(Lookahead& text, bool is_table) {
  const std::string_view head = head_of(text);
  const char separator = commonest_separator(head);
  if (std::ranges::count(head, ' ') > 8 * std::ranges::count(head, separator))
    return std::nullopt;  // prose, at a glance
  const std::vector<Row> rows = sample_rows(text, separator, false, 500);
  std::set<std::string_view> items;
  std::set<std::size_t> sizes;
  std::size_t cells = 0, spaces = 0, clauses = 0, gaps = 0;
  for (const Row& row : rows) {
    sizes.insert(filled_cells(row));
    for (const std::string& cell : std::span(row).first(filled_cells(row))) {
      ++cells;
      items.insert(cell);
      gaps += cell.empty() ? 1 : 0;
      spaces += std::ranges::count(cell, ' ');
      clauses += ends_in_punctuation(cell) || cell.find_first_of(",;|") != cell.npos ? 1 : 0;
    }
  }
  // Tabs between single words are white space like any other.
  if (sizes.size() < 2 || 2 * cells < 3 * rows.size() || 10 * (clauses + gaps) > cells ||
      (separator == '\t' && spaces == 0))
    return std::nullopt;
  const bool items_recur = 2 * items.size() < cells;
  const bool are_tight = head.find(std::string{separator, ' '}) == head.npos;
  // Tagged words, as in "dogs|NOUN bark|VERB", have one space in every cell but a row's ends.
  const bool are_tagged = separator == '|' && spaces + 2 * rows.size() == cells;
  return !are_tagged && spaces < 5 * cells &&
                 (is_table ? items_recur && sizes.size() > 3
                           : are_tight || (items_recur && sizes.size() > 2 && spaces < 2 * cells))
             ? std::optional(separator)
             : std::nullopt;
}

Corpus read_baskets(CorpusLoader& loader) {
  loader.progress.run(1, [&](const std::stop_token& stop) {
    Baskets baskets(loader, stop);
    for (std::size_t i = 0; i < loader.source.files.size(); ++i) {
      visit_documents(loader, i, stop, std::bind_front(&Baskets::read_document, &baskets));
    }
    baskets.finish();
  });
  return loader.finish();
}

}  // namespace w2v
