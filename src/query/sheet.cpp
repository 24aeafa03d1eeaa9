#include "query/sheet.hpp"

#include <algorithm>
#include <map>

#include "base/units.hpp"

namespace w2v {
namespace {

/// Takes a cell in CSV's quotes off the front of `text`, if one is there.
std::optional<std::string> take_quoted(std::string_view& text, char separator) {
  if (!text.starts_with('"')) return std::nullopt;
  std::string cell;
  std::size_t at = 1;
  for (; at < text.size(); ++at) {
    if (text[at] == '"' && !text.substr(++at).starts_with('"')) {
      if (at < text.size() && text[at] != separator && !is_blank(text[at])) break;
      text.remove_prefix(at);
      return cell;
    }
    cell += text[at];
  }
  return std::nullopt;
}

std::size_t filled_cells(const Cells& cells) {
  return cells.size() - std::ranges::count(cells, "");
}

/// The first that parts most lines into three cells or more.
char separator_of(std::span<const Line> lines) {
  for (const char separator : {'\t', ';', ','}) {
    const std::size_t parted = std::ranges::count_if(
        lines, [&](const Line& line) { return split_cells(line.text, separator).size() >= 3; });
    if (2 * parted >= lines.size()) return separator;
  }
  return ' ';
}

/// The value that most rows have, and of those the largest.
template <class Measure>
std::size_t usual_of(std::span<const Sheet::Row> rows, Measure measure) {
  std::map<std::size_t, std::size_t, std::greater<>> votes;
  for (const Sheet::Row& row : rows) ++votes[measure(row.cells)];
  const auto most =
      std::ranges::max_element(votes, {}, [](const auto& vote) { return vote.second; });
  return most != votes.end() ? most->first : 0;
}

}  // namespace

Cells split_cells(std::string_view text, char separator) {
  const auto separates = [&](char c) { return separator == ' ' ? is_blank(c) : c == separator; };
  const auto skip_padding = [&] {
    while (!text.empty() && is_blank(text[0]) && (separator == ' ' || text[0] != separator)) {
      text.remove_prefix(1);
    }
  };
  Cells cells;
  for (bool goes_on = true; goes_on;) {
    skip_padding();
    if (auto cell = take_quoted(text, separator)) {
      cells.push_back(std::move(*cell));
    } else {
      const std::size_t end = std::find_if(text.begin(), text.end(), separates) - text.begin();
      cells.emplace_back(trimmed(text.substr(0, end)));
      text.remove_prefix(end);
    }
    skip_padding();
    goes_on = !text.empty();
    if (goes_on && separates(text[0])) text.remove_prefix(1);
  }
  return cells;
}

std::optional<double> parse_rating(std::string cell) {
  std::replace(cell.begin(), cell.end(), ',', '.');
  return parse_real(cell);
}

Sheet::Sheet(std::string_view text, std::span<const Line> lines) : separator(separator_of(lines)) {
  for (const Line& line : lines) {
    Cells cells = split_cells(line.text, separator);
    if (filled_cells(cells) == 0) continue;
    // A line is trimmed, and so has lost the tabs of its first empty cells.
    for (const char* at = line.text.data();
         separator == '\t' && at != text.data() && *--at == '\t';) {
      cells.emplace(cells.begin());
    }
    rows.push_back({line, std::move(cells)});
  }
  // Tabs that only line the cells up, or indent some lines, part no columns.
  const std::size_t filled = usual_of(rows, filled_cells);
  const auto is_padded = [&](const Row& row) {
    return filled_cells(row.cells) == filled && row.cells.size() > filled;
  };
  width = usual_of(rows, [](const Cells& cells) { return cells.size(); });
  if (separator == '\t' && std::ranges::any_of(rows, [&](const Row& row) {
        return width == filled ? is_padded(row) && filled <= 4
                               : filled_cells(row.cells) == filled && row.cells.size() != width;
      })) {
    for (Row& row : rows) std::erase(row.cells, "");
    width = filled;
  }
}

}  // namespace w2v
