#include "query/sheet.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "base/quoting.hpp"
#include "base/units.hpp"
#include "text/words.hpp"

namespace w2v {
namespace {

std::size_t cells_in_use(const Row& cells) {
  return cells.size() - std::ranges::count(cells, "");
}

char separator_of(std::span<const Line> lines) {
  std::string head;  // without comments
  for (const Line& line : lines.first(std::min<std::size_t>(lines.size(), 64)))
    head.append(line.text) += '\n';
  return sample_table(head, {.least_cells = 3}).separator;
}

/// The value that most rows have, and of those the largest.
template <class Measure>
std::size_t usual_of(std::span<const Sheet::Entry> rows, Measure measure) {
  std::map<std::size_t, std::size_t, std::greater<>> votes;
  for (const Sheet::Entry& row : rows) ++votes[measure(row.cells)];
  const auto most =
      std::ranges::max_element(votes, {}, [](const auto& vote) { return vote.second; });
  return most != votes.end() ? most->first : 0;
}

}  // namespace

Row split_cells(std::string_view line, char separator) {
  RowSplitter row(separator);
  row.split(line);
  return {row.cells().begin(), row.cells().end()};
}

std::optional<double> parse_rating(std::string_view cell) {
  const std::optional<float> rating = parse_decimal(cell);
  return rating && std::isfinite(*rating) ? rating : std::nullopt;
}

Sheet::Sheet(std::string_view text, std::span<const Line> lines) : separator(separator_of(lines)) {
  for (const Line& line : lines) {
    Row cells = split_cells(line.text, separator);
    if (cells_in_use(cells) == 0) continue;
    // A line is trimmed, and so has lost the tabs of its first empty cells.
    for (const char* at = line.text.data();
         separator == '\t' && at != text.data() && *--at == '\t';) {
      cells.emplace(cells.begin());
    }
    rows.push_back({line, std::move(cells)});
  }
  // Tabs that only line the cells up, or indent some lines, part no columns.
  const std::size_t filled = usual_of(rows, cells_in_use);
  const auto is_padded = [&](const Entry& row) {
    return cells_in_use(row.cells) == filled && row.cells.size() > filled;
  };
  width = usual_of(rows, [](const Row& cells) { return cells.size(); });
  if (separator == '\t' && std::ranges::any_of(rows, [&](const Entry& row) {
        return width == filled ? is_padded(row) && filled <= 4
                               : cells_in_use(row.cells) == filled && row.cells.size() != width;
      })) {
    for (Entry& row : rows) std::erase(row.cells, "");
    width = filled;
  }
}

namespace {

using Indices = std::vector<std::size_t>;
using Rows = std::span<const Sheet::Entry>;

constexpr std::size_t most_heading_rows = 8;

/// "Word 1" and "word_1" are both "word1".
std::string plain_name(std::string_view cell) {
  std::string name = case_folded(cell);
  std::erase_if(
      name, [](char c) { return (c & 0x80) == 0 && (c < 'a' || c > 'z') && (c < '0' || c > '9'); });
  return name;
}

/// A rating, or what stands where one went wrong: "n/a", "#DIV/0!", "about 6.5". No header has it.
bool is_value(const std::string& cell) {
  const std::string name = plain_name(cell);
  const std::size_t point = cell.find_first_of(".,");
  const bool has_decimals = point != std::string::npos && point > 0 && point + 1 < cell.size() &&
                            is_digits(std::string{cell[point - 1], cell[point + 1]});
  return parse_decimal(cell) || has_decimals || name == "na" ||
         (!cell.empty() && is_missing(cell)) || (cell.starts_with('#') && cell.ends_with('!'));
}

/// The columns that a header calls the first word, the second and so on, as far as it goes.
Indices named_words(const Row& header, bool takes_letters) {
  Indices found;
  for (int place = 0; place < 4; ++place) {
    const auto is_word = [&](const std::string& cell) {
      const std::string name = plain_name(cell);
      const char letter = static_cast<char>('a' + place), digit = static_cast<char>('1' + place);
      if (place == 3 && (name == "target" || name == "answer" || name == "expected")) return true;
      if (takes_letters && name == std::string{letter}) return true;
      return std::ranges::any_of(
          std::array{"word", "w", "term", "item", "concept"},
          [&](const std::string& noun) { return name == noun + digit || name == noun + letter; });
    };
    const auto cell = std::ranges::find_if(header, is_word);
    if (cell == header.end()) break;
    found.push_back(cell - header.begin());
  }
  return found;
}

std::optional<std::size_t> named_rating(const Row& header, const Indices& numbers) {
  for (const char* part : {"mean", "average", "avg", "gold", "simlex", "similarity", "relatedness",
                           "score", "rating", "sim", "rel"}) {
    Indices found;
    for (const std::size_t column : numbers) {
      const std::string name = column < header.size() ? plain_name(header[column]) : "";
      const auto has = [&](const char* text) { return name.find(text) != std::string::npos; };
      if (has(part) && !has("sd") && !has("std") && !has("dev")) found.push_back(column);
    }
    if (found.size() == 1) return found[0];
  }
  return std::nullopt;
}

/// What a column holds, in most rows.
struct Content {
  Content(Rows rows, std::size_t column) {
    std::set<std::string_view> values;
    std::size_t filled = 0, numbers = 0, phrases = 0, numbered = 0, counted = 0;
    std::optional<double> last;
    for (const Sheet::Entry& row : rows) {
      const std::string_view cell = row[column];
      if (cell.empty()) continue;
      const std::optional<double> number = parse_rating(cell);
      ++filled;
      numbers += number ? 1 : 0;
      counted += number && last && *number == *last + 1 ? 1 : 0;
      phrases += std::ranges::count(cell, ' ') >= 2 ? 1 : 0;
      numbered += is_digits(cell.substr(cell.size() - 1)) ? 1 : 0;
      values.insert(cell);
      last = number;
    }
    is_empty = filled == 0;
    is_number = !is_empty && 2 * numbers >= filled;
    is_index = is_number && counted + 1 >= numbers && counted > 0;
    is_prose = 2 * phrases > filled;
    is_id = numbered == filled && values.size() == filled;
    is_category = 3 * values.size() <= filled;
  }

  bool is_empty, is_number, is_index, is_prose, is_id, is_category;
};

/// The one that is the mean of the others, if there is one.
std::optional<std::size_t> mean_column(Rows rows, const Indices& numbers) {
  for (const std::size_t column : numbers) {
    const std::size_t agreeing = std::ranges::count_if(rows, [&](const Sheet::Entry& row) {
      double sum = 0, count = 0;
      for (const std::size_t other : numbers) {
        const auto rating = other != column ? parse_rating(row[other]) : std::nullopt;
        sum += rating.value_or(0);
        count += rating ? 1 : 0;
      }
      const auto own = parse_rating(row[column]);
      return own && std::abs(*own * count - sum) <= 0.051 * count;
    });
    if (10 * agreeing >= 9 * rows.size()) return column;
  }
  return std::nullopt;
}

class ColumnFinder {
 public:
  ColumnFinder(const FileBytes& source, const Sheet& sheet) : source_(source), sheet_(sheet) {
    find_header();
    for (std::size_t column = 0; column < sheet.width; ++column) {
      const Content& content = contents_.emplace_back(rows(), column);
      if (!content.is_empty) (content.is_number ? numbers_ : texts_).push_back(column);
    }
  }

  Columns chosen(std::span<const std::string> wanted) const {
    Columns columns{.first_row = first_row_};
    for (const std::string& name : wanted) {
      const auto named = std::ranges::find(header_, case_folded(name), case_folded);
      const std::size_t column = is_digits(name)          ? parse_count(name).value_or(0) - 1
                                 : named != header_.end() ? named - header_.begin()
                                                          : sheet_.width;
      if (column >= sheet_.width) {
        source_.fail("it has no column {}; it has {}{}", in_quotes(name), sheet_.width,
                     header_.empty() ? ", and no header" : "");
      }
      columns.used.push_back(column);
    }
    return columns;
  }

  Columns guessed() const {
    Columns columns{named_words(header_, true), std::nullopt, first_row_};
    if (columns.used.size() != 2 && columns.used.size() != 4) columns.used = word_columns();
    if (columns.used.size() == 2) {
      columns.used.push_back(rating_column(columns.used));
    } else if (const Indices others = without(texts_, columns.used); others.size() == 1) {
      if (!contents_[others[0]].is_id) columns.section = others[0];
    }
    return columns;
  }

 private:
  Rows rows() const { return Rows(sheet_.rows).subspan(first_row_); }

  static Indices without(Indices some, const Indices& others) {
    std::erase_if(some, [&](std::size_t column) { return std::ranges::count(others, column) > 0; });
    return some;
  }

  /// Titles are narrower than the table. A header names its words, or has a name above numbers.
  void find_header() {
    const Rows all = sheet_.rows;
    for (std::size_t r = 0; r + 1 < all.size() && r < most_heading_rows; ++r) {
      Row cells = all[r].cells;
      const std::size_t filled = cells.size() - std::ranges::count(cells, "");
      bool is_header = named_words(cells, sheet_.separator != ' ').size() == 4;
      bool has_number = false;
      const bool is_above_header = named_words(all[r + 1].cells, false).size() >= 2 &&
                                   std::ranges::count(cells, "") > 0 &&
                                   std::ranges::none_of(cells, is_value);
      if (filled < 2 || cells.size() < 3 || is_above_header) continue;
      if (cells.size() + 1 == sheet_.width && Content(all.subspan(r + 1), 0).is_index &&
          !parse_rating(cells[0])) {
        cells.emplace(cells.begin());  // as R writes it
      }
      for (std::size_t column = 0; column < std::min(cells.size(), sheet_.width); ++column) {
        if (!Content(all.subspan(r + 1), column).is_number) continue;
        if (column > 0 && cells[column].empty()) continue;
        const bool is_number = is_value(cells[column]);
        has_number = has_number || (is_number && !is_header);  // later ones may name raters
        is_header = is_header || (!is_number && !has_number);
      }
      const bool is_title = cells.size() != sheet_.width && !has_number;
      if (is_header || !is_title) first_row_ = is_header ? r + 1 : r;
      if (is_header && !is_title) header_ = std::move(cells);
      if (!is_title) return;
    }
  }

  Indices word_columns() const {
    const bool is_rated = std::ranges::any_of(
        numbers_, [&](std::size_t c) { return c > 0 || !contents_[c].is_index; });
    const std::size_t wanted = is_rated ? 2 : 4;
    Indices words = texts_;
    for (const auto trait : {&Content::is_prose, &Content::is_id, &Content::is_category}) {
      Indices fewer = words;
      std::erase_if(fewer, [&](std::size_t column) { return contents_[column].*trait; });
      if (fewer.size() >= wanted) words = fewer;
    }
    if (words.size() == wanted) return words;
    if (texts_.size() < 2 && texts_.size() + numbers_.size() == 3) return {0, 1};  // ids for words
    if (texts_.empty() && sheet_.width == 4) {
      source_.fail(
          "its lines of four numbers could be analogies or rated pairs; start analogies with a "
          "line "
          "such as ': items', or keep three columns for pairs");
    }
    refuse("which columns hold the words");
  }

  std::size_t rating_column(const Indices& words) const {
    Indices numbers = without(numbers_, words);
    if (const auto named = named_rating(header_, numbers)) return *named;
    if (numbers.size() > 1 && numbers[0] < words[0] && numbers.back() > words[1]) {
      std::erase_if(numbers, [&](std::size_t column) { return column < words[0]; });
    } else if (numbers.size() > 1 && numbers[0] == 0 && contents_[0].is_index) {
      numbers.erase(numbers.begin());
    }
    if (numbers.empty()) refuse("which column holds the rating");
    const auto is_spread = [&](std::size_t column) {
      const std::string name = header_.empty() ? "sd" : plain_name(header_[column]);
      return std::ranges::any_of(std::array{"sd", "std", "dev", "var"},
                                 [&](const char* part) { return name.find(part) != name.npos; });
    };
    if (numbers.size() == 1 || (numbers.size() == 2 && is_spread(numbers[1]))) return numbers[0];
    if (const auto mean = mean_column(rows(), numbers)) return *mean;
    refuse(fmt::format("which of {} columns of numbers is the rating, or if each is one rater's",
                       numbers.size()));
  }

  [[noreturn]] void refuse(const std::string& doubt) const {
    source_.fail(
        "cannot tell {}, in lines such as {}; name the columns word1, word2 and score in a header, "
        "or choose them, as in " W2V_FLAG("columns 1,2,3"),
        doubt, in_quotes(rows().front().line.text));
  }

  const FileBytes& source_;
  const Sheet& sheet_;
  Row header_;
  std::size_t first_row_ = 0;
  std::vector<Content> contents_;
  Indices texts_;
  Indices numbers_;
};

}  // namespace

Columns find_columns(const FileBytes& source, const Sheet& sheet,
                     std::span<const std::string> wanted) {
  constexpr std::size_t most_columns = 256;
  if (sheet.width > most_columns) {
    source.fail("it has {} columns, and a file of questions may have {}", format_count(sheet.width),
                most_columns);
  }
  const ColumnFinder finder(source, sheet);
  return wanted.empty() ? finder.guessed() : finder.chosen(wanted);
}

}  // namespace w2v
