#include "io/table.hpp"

#include <fmt/format.h>

#include "base/lines.hpp"
#include "base/units.hpp"
#include "w2v/error.hpp"

namespace w2v {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;

/// The first `a` or `b` from `from` on, or the end.
std::size_t find_either(std::string_view text, std::size_t from, char a, char b) {
  constexpr std::size_t short_cell = 24;  // past which memchr repays its call
  for (const std::size_t end = std::min(text.size(), from + short_cell); from < end; ++from) {
    if (text[from] == a || text[from] == b) return from;
  }
  for (constexpr std::size_t stride = 1024; from < text.size(); from += stride) {
    const std::string_view part = text.substr(from, stride);
    const std::size_t first = part.find(a);
    const std::size_t found = std::min(first, part.substr(0, first).find(b));
    if (found != nowhere) return from + found;
  }
  return text.size();
}

/// The quote that closes the one at `open`. Two together stand for one.
std::size_t closing_quote(std::string_view text, std::size_t open, bool& has_doubled) {
  std::size_t at = text.find('"', open + 1);
  for (; at != nowhere && text.substr(at).starts_with("\"\""); at = text.find('"', at + 2)) {
    has_doubled = true;
  }
  return at;
}

/// A word such as #tag starts none.
bool starts_comment(std::string_view line) {
  return (line.starts_with('#') || line.starts_with('%')) &&
         (line.size() == 1 || is_blank(line[1]) || line[1] == line[0]);
}

}  // namespace

bool TableReader::next() {
  do {
    text_.skip(row_size_);
    line_ += row_lines_;
    std::optional<std::size_t> size;
    for (std::size_t wanted = 1; !size;) {
      const std::string_view text = text_.peek(wanted);
      if (text.empty()) return row_size_ = 0, false;
      size = split_row(text, text.size() < wanted);
      if (size.value_or(text.size()) > longest_record) {
        fail(fmt::format("starts a row of over {}; check that its quotes are closed",
                         format_bytes(longest_record)));
      }
      wanted = std::min(2 * text.size(), longest_record + 1);
    }
    row_size_ = *size;
  } while (std::ranges::all_of(cells_, &std::string_view::empty));
  if (!with_doubled_quotes_.empty()) undouble_quotes();
  return true;
}

/// Returns the size of the row that `text` starts with, or nothing if more text is needed.
std::optional<std::size_t> TableReader::split_row(std::string_view text, bool is_all) {
  cells_.clear();
  with_doubled_quotes_.clear();
  row_lines_ = 1;
  const auto skip_padding = [&](std::size_t at) {
    while (at < text.size() && (text[at] == ' ' || (text[at] == '\t' && separator_ != '\t'))) ++at;
    return at;
  };
  const auto line_end_from = [&](std::size_t at) { return find_either(text, at, '\n', '\r'); };
  std::size_t line_end = line_end_from(0);
  const bool is_comment = has_comments_ && starts_comment(text.substr(0, line_end));
  for (std::size_t at = 0; !is_comment && at <= line_end;) {
    at = skip_padding(at);
    if (separator_ == ' ' && at == line_end) break;
    if (at < line_end && text[at] == '"') {
      bool has_doubled = false;
      const std::size_t close = closing_quote(text, at, has_doubled);
      const std::size_t after = close == nowhere ? text.size() : skip_padding(close + 1);
      if (after == text.size() && !is_all) return std::nullopt;
      if (close == nowhere && separator_ != '\t' && separator_ != ' ') {
        fail("opens a quote that is never closed; the file may be cut short");
      }
      // Otherwise the quote is only the first character of its text, as in most TSV files.
      if (close != nowhere &&
          (after == text.size() || text[after] == separator_ || text[after] == '\n' ||
           text[after] == '\r' || (separator_ == ' ' && after > close + 1))) {
        if (has_doubled) with_doubled_quotes_.push_back(cells_.size());
        cells_.push_back(trimmed(text.substr(at + 1, close - at - 1)));
        if (close > line_end) {
          row_lines_ += std::count(&text[at], &text[close], '\n');
          line_end = line_end_from(after);
        }
        at = after + (separator_ == ' ' ? 0 : 1);
        continue;
      }
    }
    const std::size_t end = find_either(text.substr(0, line_end), at, separator_,
                                        separator_ == ' ' ? '\t' : separator_);
    cells_.push_back(trimmed(text.substr(at, end - at)));
    at = end + 1;
  }
  if (line_end + 1 >= text.size() && !is_all) return std::nullopt;
  return std::min(text.size(), line_end + (text.substr(line_end).starts_with("\r\n") ? 2 : 1));
}

void TableReader::undouble_quotes() {
  undoubled_.clear();
  undoubled_.reserve(row_size_);  // so that the views stay valid
  for (const std::size_t column : with_doubled_quotes_) {
    const std::size_t start = undoubled_.size();
    for (std::string_view rest = cells_[column]; !rest.empty();) {
      const std::size_t through_quote = std::min(rest.find('"'), rest.size() - 1) + 1;
      undoubled_ += rest.substr(0, through_quote);
      rest.remove_prefix(std::min(through_quote + 1, rest.size()));
    }
    cells_[column] = std::string_view(undoubled_).substr(start);
  }
}

void TableReader::fail(std::string_view what) const {
  throw Error(fmt::format("{}: line {} {}", name_, line_, what));
}

std::vector<Row> sample_rows(Lookahead& text, char separator, bool has_comments) {
  constexpr std::size_t most = 40;
  constexpr std::size_t sample_size = 1 << 16;
  std::string_view head = text.peek(sample_size).substr(0, sample_size);
  if (head.size() == sample_size) head = head.substr(0, head.find_last_of("\r\n"));
  ViewStream stream(head);
  Lookahead sample(stream);
  TableReader table(sample, separator, {}, has_comments);
  std::vector<Row> rows;
  try {
    while (rows.size() < most && table.next()) {
      rows.emplace_back(table.cells().begin(), table.cells().end());
    }
  } catch (const Error&) {  // the sample ends inside quotes
    return rows;
  }
  return rows;
}

}  // namespace w2v
