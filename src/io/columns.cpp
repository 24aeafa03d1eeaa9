#include "io/columns.hpp"

#include <fmt/format.h>

#include "base/lines.hpp"
#include "base/quoting.hpp"
#include "base/units.hpp"
#include "io/foreign.hpp"

namespace w2v {
namespace {

constexpr char no_separator = '\x1f';  // for a table of one column

std::size_t widest(std::span<const Row> rows) {
  std::size_t width = 0;
  for (const Row& row : rows) width = std::max(width, row.size());
  return width;
}

/// The row that is most likely the header: the first of the usual width.
Row likely_header(Lookahead& text, bool has_comments) {
  for (const char separator : table_separators) {
    const std::vector<Row> rows = sample_rows(text, separator, has_comments);
    if (rows.empty() || (rows.back().size() < 2 && separator != ' ')) continue;
    const auto usual = [&](const Row& row) { return row.size() == rows.back().size(); };
    return separator == ' ' ? rows[0] : *std::ranges::find_if(rows, usual);
  }
  return {};
}

std::optional<TableLayout> find_numbered(Lookahead& text, std::span<const std::string> numbers,
                                         bool has_comments) {
  TableLayout layout{.has_comments = has_comments};
  for (const std::string& number : numbers) {
    const std::uint64_t column = is_digits(number) ? parse_count(number).value_or(0) : 0;
    if (column == 0) return std::nullopt;
    layout.columns.push_back(column - 1);
  }
  const std::size_t least = std::max<std::size_t>(std::ranges::max(layout.columns) + 1, 2);
  for (const char separator : table_separators) {
    const std::vector<Row> rows = sample_rows(text, separator, has_comments);
    const auto wide_enough = [&](const Row& row) { return row.size() >= least; };
    if (2 * std::ranges::count_if(rows, wide_enough) <= std::ssize(rows)) continue;
    layout.separator = separator;
    layout.rows_above = std::ranges::find_if(rows, wide_enough) - rows.begin();
    layout.width = widest(rows);
    return layout;
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::size_t> column_named(const Row& header, std::string_view name) {
  auto found = std::ranges::find(header, name);
  if (found == header.end()) {
    found =
        std::ranges::find_if(header, [&](const auto& cell) { return same_letters(cell, name); });
  }
  return found != header.end() ? std::optional(found - header.begin()) : std::nullopt;
}

std::optional<TableLayout> find_header(Lookahead& text, std::span<const std::string> names,
                                       bool has_comments) {
  for (const char separator : {'\t', ',', ';', '|', no_separator, ' '}) {
    const std::vector<Row> rows = sample_rows(text, separator, has_comments);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (rows[i].size() < 2 && separator != no_separator) continue;
      // Any sentence has words, so they are a header only if the rows below match them.
      if (separator == ' ' && widest(std::span(rows).subspan(i + 1)) != rows[i].size()) continue;
      TableLayout layout{separator, has_comments, i + 1, rows[i], rows[i].size()};
      for (const std::string& name : names) {
        if (const auto column = column_named(rows[i], name)) layout.columns.push_back(*column);
      }
      if (layout.columns.size() == names.size()) return layout;
    }
  }
  return std::nullopt;
}

TableLayout find_columns(Lookahead& text, std::span<const std::string> names,
                         const std::string& file, bool has_comments) {
  // Data are full of numbers, so a number is taken for a place before it is sought as a name.
  if (const auto layout = find_numbered(text, names, has_comments)) return *layout;
  if (const auto layout = find_header(text, names, has_comments)) return *layout;
  const Row header = likely_header(text, has_comments);
  const auto missing =
      std::ranges::find_if(names, [&](const auto& name) { return !column_named(header, name); });
  throw Unreadable(fmt::format(
      "{} has no column {}: its first row has {}; name columns as its header does, or give all of "
      "them as numbers, from 1",
      file, in_quotes(missing != names.end() ? *missing : names[0]), quoted_list(header)));
}

ColumnReader::ColumnReader(Lookahead& text, TableLayout layout, const std::string& file)
    : layout_(std::move(layout)), table_(text, layout_.separator, file, layout_.has_comments) {
  for (std::size_t i = 0; i < layout_.rows_above; ++i) table_.next();
  if (layout_.header.empty()) return;
  for (const std::size_t column : layout_.columns) {
    if (std::ranges::count(layout_.header, layout_.header[column]) == 1) continue;
    table_.fail(
        fmt::format("has two columns named {}; rename one", in_quotes(layout_.header[column])));
  }
}

bool ColumnReader::next() {
  while (table_.next()) {
    TableReader::Cells cells = table_.cells();
    if (std::ranges::equal(cells, layout_.header)) continue;
    while (cells.back().empty()) cells = cells.first(cells.size() - 1);
    if (cells.size() <= layout_.width) return true;
    table_.fail(fmt::format(
        "has {} cells, where the table has {}; put quotes around cells that hold its separator",
        cells.size(), count_of(layout_.width, "column")));
  }
  return false;
}

}  // namespace w2v
