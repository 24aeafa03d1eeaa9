#include "corpus/events/timestamps.hpp"

#define ONLY_C_LOCALE 1  // English month names, whatever the locale
#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"  // both are wrongly seen in its parser
#pragma GCC diagnostic ignored "-Wstringop-overflow"
#endif
#include <date/date.h>
#pragma GCC diagnostic pop
#include <fmt/format.h>

#include <array>
#include <charconv>
#include <chrono>
#include <climits>
#include <cmath>
#include <optional>
#include <sstream>
#include <utility>

#include "base/lines.hpp"
#include "base/quoting.hpp"
#include "w2v/error.hpp"

namespace w2v {
namespace {

constexpr std::string_view number_pattern = "%s";
constexpr std::string_view days_pattern = "days";

/// A time of day may follow each. The empty one is for a time of day alone.
constexpr std::array usual_patterns{
    "%Y-%m-%d",  "%Y/%m/%d", "%Y.%m.%d",     "%Y年%m月%d日", "%d/%m/%Y",  "%m/%d/%Y",
    "%d-%m-%Y",  "%m-%d-%Y", "%d.%m.%Y",     "%d/%m/%y",     "%m/%d/%y",  "%y/%m/%d",
    "%d.%m.%y",  "%d %b %Y", "%d-%b-%Y",     "%d-%b-%y",     "%b %d, %Y", "%b %d %Y",
    "%d/%b/%Y:", "",         "%Y%m%d%H%M%S", "%Y%m%d%H%M",   "%Y%m%d",    "%s"};

struct TimeUnit {
  const char* name;
  const char* symbol;
  double per_second;
};
/// Counted since 1970, a time after 1973 is at least 10^8 seconds, and so shows its unit.
constexpr std::array<TimeUnit, 4> time_units{{{"seconds", "s", 1},
                                              {"milliseconds", "ms", 1e3},
                                              {"microseconds", "us", 1e6},
                                              {"nanoseconds", "ns", 1e9}}};

std::optional<double> parse_number(std::string_view cell) {
  double value = 0;
  const auto [rest, error] = std::from_chars(cell.data(), cell.data() + cell.size(), value);
  const bool is_whole = error == std::errc() && rest == cell.data() + cell.size();
  return is_whole && std::isfinite(value) ? std::optional(value) : std::nullopt;
}

std::size_t unit_of(double number) {
  std::size_t unit = 0;
  while (unit + 1 < time_units.size() && number >= 1e11 * time_units[unit].per_second) ++unit;
  return unit;
}

/// A spreadsheet counts days since 1900. These are the years 1970 to 2099.
bool is_serial_date(double days) {
  return days >= 25'569 && days < 73'051;
}

/// Removes `prefix` from `text`, with any spaces before it, if it is there in any letter case.
bool take(std::string_view& text, std::string_view prefix) {
  const std::string_view rest = trimmed(text);
  if (!same_letters(rest.substr(0, prefix.size()), prefix)) return false;
  text = rest.substr(prefix.size());
  return true;
}

/// Removes one or two digits. It is -1 if there are none, or if they are above `most`.
int take_number(std::string_view& text, int most) {
  unsigned number = UINT_MAX;
  const char* const end =
      std::from_chars(text.data(), text.data() + std::min<std::size_t>(text.size(), 2), number).ptr;
  text.remove_prefix(end - text.data());
  return number <= static_cast<unsigned>(most) ? static_cast<int>(number) : -1;
}

/// What may follow any pattern, as in "T13:05:59.25+09:00" or ", 1:05 PM". The pattern may have had
/// the first part, which gave `seconds`. Returns the seconds since midnight in UTC.
std::optional<double> time_of_day(std::string_view text, double seconds) {
  if (text.starts_with('T') || text.starts_with(", ")) text.remove_prefix(1);
  text = trimmed(text);
  if (text.substr(0, 3).find(':') != std::string_view::npos && is_digits(text.substr(0, 1))) {
    const int hour = take_number(text, 23);
    const int minute = take(text, ":") ? take_number(text, 59) : -1;
    const int second = take(text, ":") ? take_number(text, 61) : 0;
    if (std::min({hour, minute, second}) < 0) return std::nullopt;
    seconds = 3600 * hour + 60 * minute + second;
  }
  if (take(text, ".") || take(text, ",")) {
    for (double place = 0.1; !text.empty() && is_digits(text.substr(0, 1));
         place /= 10, text.remove_prefix(1)) {
      seconds += (text[0] - '0') * place;
    }
  }
  constexpr double half_day = 43'200;
  if (const bool is_pm = take(text, "pm"); is_pm || take(text, "am")) {
    seconds = std::fmod(seconds, half_day) + (is_pm ? half_day : 0);
  }
  if (const bool is_east = take(text, "+"); is_east || take(text, "-")) {
    const int hours = take_number(text, 23);
    const int minutes =
        take(text, ":") || (!text.empty() && text[0] != ' ') ? take_number(text, 59) : 0;
    if (std::min(hours, minutes) < 0) return std::nullopt;
    seconds -= (is_east ? 60 : -60) * (60 * hours + minutes);
  }
  if (!take(text, "Z") && !take(text, "UTC")) take(text, "GMT");
  return text.empty() ? std::optional(seconds) : std::nullopt;
}

/// Digits alone are a date only at full width: the pattern would also take 2024111.
bool fits_width(std::string_view pattern, std::string_view cell) {
  return !pattern.starts_with("%Y%m%d") || !is_digits(cell) || cell.size() == pattern.size() + 2;
}

}  // namespace

std::optional<double> TimestampParser::Way::parse(std::string_view cell) {
  // Streams are slow, and most rows have the date of the row before.
  if (last_text.empty() || cell.substr(0, last_size + 1) != last_text) {
    stream.clear();
    stream.str(std::string(cell));
    date::fields<std::chrono::seconds> fields;
    std::chrono::minutes zone{};
    // A zone at the end is left to `time_of_day`, which takes every spelling of it.
    const std::string front = pattern.substr(0, pattern.size() - (pattern.ends_with("%z") ? 2 : 0));
    if (!date::from_stream(stream, front.c_str(), fields, static_cast<std::string*>(nullptr),
                           &zone))
      return std::nullopt;
    const date::year_month_day read = fields.ymd;
    constexpr date::year leap_year(1972);  // for patterns that have none
    const auto lacks = [&](unsigned field, const char* code) {
      return field == 0 && pattern.find(code) == std::string::npos;
    };
    const date::year_month_day day =
        (read.year().ok() ? read.year() : leap_year) /
        (lacks(unsigned{read.month()}, "%m") ? date::January : read.month()) /
        (lacks(unsigned{read.day()}, "%d") ? date::day(1) : read.day());
    // Else 01/02/03 would fit %Y/%m/%d, and many a number %Y%m%d.
    if (!day.ok() || day.year() < date::year(1800) || day.year() > date::year(2199))
      return std::nullopt;
    last_size = cell.size() - std::max<std::streamsize>(stream.rdbuf()->in_avail(), 0);
    last_text = cell.substr(0, last_size + 1);
    last_midnight = 86'400.0 * date::sys_days(day).time_since_epoch().count() - 60.0 * zone.count();
    last_clock = fields.has_tod ? fields.tod.to_duration().count() : 0;
  }
  const std::optional<double> clock = time_of_day(cell.substr(last_size), last_clock);
  return clock ? std::optional(last_midnight + *clock) : std::nullopt;
}

TimestampParser::TimestampParser(const std::string& date_format, bool measures_gaps) {
  for (std::size_t unit = 0; unit < time_units.size(); ++unit) {
    if (date_format == time_units[unit].name || date_format == time_units[unit].symbol)
      unit_ = unit;
  }
  is_unit_given_ = unit_.has_value();
  if (!date_format.empty()) {
    ways_.push_back({is_unit_given_ ? std::string(number_pattern) : date_format});
    return;
  }
  for (const char* pattern : usual_patterns) ways_.push_back({pattern});
  if (measures_gaps) ways_.push_back({std::string(days_pattern)});
}

/// A number that is a date of our times in some unit shows that unit, and all such must agree.
std::optional<double> TimestampParser::read_number(std::string_view cell) {
  const std::optional<double> number = parse_number(cell);
  if (!number || is_unit_given_) return number;
  const std::size_t unit = unit_of(*number);
  if (const double seconds = *number / time_units[unit].per_second;
      seconds > 3e8 && seconds < 4e9) {
    if (unit_.value_or(unit) != unit) return std::nullopt;
    unit_ = unit;
  }
  largest_number_ = std::max(largest_number_, *number);
  return number;
}

bool TimestampParser::add(std::string_view cell) {
  std::size_t alive = 0;
  for (Way& way : ways_) {
    std::optional<double> seconds;
    if (way.pattern == number_pattern) {
      seconds = read_number(cell);
    } else if (way.pattern == days_pattern) {
      const std::optional<double> days = parse_number(cell);
      const bool is_guess = ways_.size() > 1;
      // To the millisecond, as 10 minutes is no round part of a day.
      if (days && (!is_guess || is_serial_date(*days))) seconds = std::round(*days * 864e5) / 1e3;
    } else if (fits_width(way.pattern, cell) && !(way.pattern.empty() && parse_number(cell))) {
      seconds = way.parse(cell);
    }
    if (!seconds) continue;
    way.seconds.push_back(*seconds);
    if (Way& place = ways_[alive++]; &place != &way) std::swap(way, place);
  }
  if (alive == 0) return false;
  ways_.resize(alive);
  if (!has_times()) first_cell_ = cell;
  return true;
}

std::vector<double> TimestampParser::take(const std::string& subject) {
  Way& first = ways_[0];
  if (first.seconds.empty()) return {};
  if (pattern_taken_.value_or(first.pattern) != first.pattern) {
    const std::string option = flag("date-format", shell_quoted(first.pattern));
    throw NeedsOptions(fmt::format("only late rows of {} show that its dates are {}; give {}",
                                   subject, in_quotes(first.pattern), option),
                       option);
  }
  pattern_taken_ = first.pattern;
  for (Way& other : std::span(ways_).subspan(1)) {
    const double lead = *(other.lead = other.lead.value_or(other.seconds[0] - first.seconds[0]));
    other.differs |= !std::ranges::equal(other.seconds, first.seconds, [&](double a, double b) {
      return std::abs(a - b - lead) < 1;
    });
    other.seconds.clear();
  }
  return std::exchange(first.seconds, {});
}

double TimestampParser::settle(const std::string& subject) {
  const std::string& pattern = ways_[0].pattern;
  for (const Way& other : ways_) {
    if (!other.differs || other.pattern == number_pattern)
      continue;  // numbers that all spell dates are dates
    throw Error(fmt::format(
        "the dates of {}, such as {}, can be read in two ways; say which with " W2V_FLAG(
            "date-format {}") " or " W2V_FLAG("date-format {}"),
        subject, in_quotes(first_cell_), pattern, other.pattern));
  }
  unit_ = unit_.value_or(unit_of(largest_number_));
  return pattern == number_pattern ? time_units[*unit_].per_second : 1;
}

std::string TimestampParser::describe() const {
  const std::string& pattern = ways_[0].pattern;
  if (pattern == number_pattern) return time_units[unit_.value_or(0)].name;
  if (pattern == days_pattern) return pattern;
  return pattern.empty() ? "times of day" : "dates of the form " + in_quotes(pattern);
}

}  // namespace w2v
