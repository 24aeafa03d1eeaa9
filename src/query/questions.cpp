#include "query/questions.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <span>
#include <tuple>

#include "base/lines.hpp"
#include "base/quoting.hpp"
#include "base/units.hpp"
#include "text/words.hpp"

namespace w2v {
namespace {

using Fields = std::vector<std::string>;

/// Takes a field in CSV's quotes off the front of `text`, if one is there.
std::optional<std::string> take_quoted(std::string_view& text, char separator) {
  if (!text.starts_with('"')) return std::nullopt;
  std::string field;
  std::size_t at = 1;
  for (; at < text.size(); ++at) {
    if (text[at] == '"' && !text.substr(++at).starts_with('"')) {
      if (at < text.size() && text[at] != separator && !is_blank(text[at])) break;
      text.remove_prefix(at);
      return field;
    }
    field += text[at];
  }
  return std::nullopt;
}

/// Empty fields are dropped. The separator ' ' stands for any white space.
Fields split_fields(std::string_view text, char separator) {
  const auto separates = [&](char c) { return separator == ' ' ? is_blank(c) : c == separator; };
  Fields fields;
  while (!text.empty()) {
    if (separates(text[0]) || is_blank(text[0])) {
      text.remove_prefix(1);
    } else if (auto field = take_quoted(text, separator)) {
      if (!field->empty()) fields.push_back(std::move(*field));
    } else {
      const std::size_t end = std::find_if(text.begin(), text.end(), separates) - text.begin();
      fields.emplace_back(trimmed(text.substr(0, end)));
      text.remove_prefix(end);
    }
  }
  return fields;
}

std::optional<double> parse_rating(std::string field) {
  std::replace(field.begin(), field.end(), ',', '.');
  return parse_real(field);
}

/// Where a line has its pair. Sets such as SimLex-999 have more columns, and pandas adds an index.
struct PairLayout {
  char separator = ' ';
  std::size_t first_word = 0;
  std::size_t rating = 0;

  bool operator<(const PairLayout& other) const {
    return std::tie(rating, first_word, separator) <
           std::tie(other.rating, other.first_word, other.separator);
  }
};

std::optional<PairLayout> pair_layout(std::string_view line) {
  for (const char separator : {'\t', ';', ',', ' '}) {
    const Fields fields = split_fields(line, separator);
    for (std::size_t column = 2; column < fields.size(); ++column) {
      if (!parse_rating(fields[column])) continue;
      return PairLayout{separator, column > 2 && parse_rating(fields[0]) ? 1U : 0U, column};
    }
  }
  return std::nullopt;
}

/// The layout of most lines, unless more of them are four plain words.
std::optional<PairLayout> usual_pair_layout(std::span<const Line> lines) {
  std::map<PairLayout, std::size_t> votes;
  std::size_t analogies = 0;
  for (const Line& line : lines) {
    if (const auto layout = pair_layout(line.text)) {
      ++votes[*layout];
    } else if (split_fields(line.text, ' ').size() == 4) {
      ++analogies;
    }
  }
  const auto usual = std::max_element(
      votes.begin(), votes.end(), [](const auto& a, const auto& b) { return a.second < b.second; });
  if (usual == votes.end() || usual->second < analogies) return std::nullopt;
  return usual->first;
}

Questions read_pairs(const Source& source, std::span<const Line> lines, PairLayout layout) {
  constexpr std::ptrdiff_t most_header_lines = 8;
  Questions questions;
  bool rows_began = false;  // after any titles, and one header that names every column
  bool all_four_numbers = true;
  for (const Line& line : lines) {
    Fields fields = split_fields(line.text, layout.separator);
    if (fields.empty()) continue;
    const bool is_full = layout.rating - layout.first_word < fields.size();
    const bool may_be_header = !rows_began && &line - lines.data() < most_header_lines;
    rows_began = rows_began || is_full;
    const auto rating =
        layout.rating < fields.size() ? parse_rating(fields[layout.rating]) : std::nullopt;
    if (!rating) {
      if (may_be_header) continue;
      source.fail("line {} is {}, not two words and a rating; mend it, or put # in front",
                  line.number, in_quotes(line.text));
    }
    all_four_numbers = all_four_numbers && fields.size() == 4 &&
                       std::all_of(fields.begin(), fields.end(), parse_rating);
    questions.pairs.push_back(
        {{fields[layout.first_word], fields[layout.first_word + 1]}, *rating});
  }
  if (all_four_numbers) {
    source.fail(
        "its lines of four numbers could be analogies or rated pairs; start analogies with a line "
        "such as ': items', or keep three columns for pairs");
  }
  return questions;
}

bool starts_section(const Line& line) {
  return line.text.starts_with(": ") ||
         (line.text.starts_with(':') && split_fields(line.text, ' ').size() == 1);
}

Questions read_analogies(const Source& source, std::span<const Line> lines) {
  Questions questions;
  for (const Line& line : lines) {
    if (starts_section(line)) {
      questions.sections.emplace_back(trimmed(line.text.substr(1)));
      continue;
    }
    const Fields words = split_fields(line.text, ' ');
    if (line.text.starts_with('#') && (words.size() != 4 || words[0] == "#")) continue;
    if (words.size() != 4) {
      source.fail("line {} is {}, not the four words of an analogy{}; mend it, or put # in front",
                  line.number, in_quotes(line.text),
                  questions.sections.empty() ? " or two words and a rating" : "");
    }
    if (questions.sections.empty()) questions.sections.emplace_back("analogies");
    questions.analogies.push_back(
        {{words[0], words[1], words[2], words[3]}, questions.sections.size() - 1});
  }
  if (questions.analogies.empty()) source.fail("it has no analogies or rated word pairs");
  return questions;
}

}  // namespace

Questions read_questions(const Source& file) {
  const Source source = as_utf8(file);
  const std::vector<Line> lines = lines_of(source.bytes);
  std::vector<Line> uncommented;
  for (const Line& line : lines) {
    if (line.text.starts_with('#')) continue;
    if (!is_utf8(line.text) || line.text.find('\0') != std::string_view::npos) {
      source.fail("line {} is not UTF-8 text; save the file as UTF-8", line.number);
    }
    uncommented.push_back(line);
  }
  if (std::none_of(lines.begin(), lines.end(), starts_section)) {
    if (const auto layout = usual_pair_layout(uncommented)) {
      return read_pairs(source, uncommented, *layout);
    }
  }
  return read_analogies(source, lines);
}

}  // namespace w2v
