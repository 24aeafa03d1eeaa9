#include "base/units.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

namespace w2v {
namespace {

struct Quantity {
  double number = 0;
  std::string unit;  // in lower case
};

std::optional<Quantity> parse_quantity(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  Quantity quantity;
  const char* end = text.data() + text.size();
  const auto [rest, error] = std::from_chars(text.data(), end, quantity.number);
  if (error != std::errc() || !std::isfinite(quantity.number)) return std::nullopt;
  for (const char* c = std::find_if(rest, end, [](char b) { return b != ' '; }); c != end; ++c) {
    quantity.unit += *c >= 'A' && *c <= 'Z' ? static_cast<char>(*c - 'A' + 'a') : *c;
  }
  return quantity;
}

/// The number times `base` to the power that its unit (none, k, m, g or t) stands for.
std::optional<double> apply_prefix(const Quantity& quantity, double base) {
  const std::size_t power = std::string_view("kmgt").find(quantity.unit);
  if (quantity.unit.size() > 1 || power == std::string_view::npos) return std::nullopt;
  const double value = quantity.number * (quantity.unit.empty() ? 1 : std::pow(base, power + 1));
  if (value < 0 || value >= 0x1p63) return std::nullopt;
  return value;
}

}  // namespace

std::string format_count(std::uint64_t count) {
  std::string text = std::to_string(count);
  for (std::size_t end = text.size(); end > 3; end -= 3) text.insert(end - 3, ",");
  return text;
}

std::string format_bytes(std::uint64_t bytes) {
  if (bytes < 1024) return fmt::format("{} bytes", bytes);
  constexpr std::array units{"KiB", "MiB", "GiB", "TiB"};
  double value = static_cast<double>(bytes) / 1024;
  std::size_t unit = 0;
  for (; value >= 1024 && unit + 1 < units.size(); ++unit) value /= 1024;
  return fmt::format("{:.{}f} {}", value, value < 10 ? 2 : 1, units[unit]);
}

std::string format_rate(double per_second) {
  if (per_second >= 1e6) return fmt::format("{:.1f}M", per_second / 1e6);
  if (per_second >= 1e3) return fmt::format("{:.1f}K", per_second / 1e3);
  return fmt::format("{:.0f}", per_second);
}

std::string format_seconds(double seconds) {
  if (seconds < 60) return fmt::format("{:.{}f} s", seconds, seconds < 1 ? 2 : 1);
  const long long whole = std::llround(seconds);
  if (whole < 3600) return fmt::format("{} min {:02} s", whole / 60, whole % 60);
  return fmt::format("{} h {:02} min", whole / 3600, whole / 60 % 60);
}

std::optional<double> parse_real(std::string_view text) {
  const auto quantity = parse_quantity(text);
  if (!quantity || !quantity->unit.empty()) return std::nullopt;
  return quantity->number;
}

std::optional<std::uint64_t> parse_count(std::string_view text) {
  // Plain digits do not go through a double, which would round a 64-bit seed.
  std::uint64_t exact = 0;
  const auto [rest, error] = std::from_chars(text.data(), text.data() + text.size(), exact);
  if (error == std::errc() && rest == text.data() + text.size()) return exact;

  const auto quantity = parse_quantity(text);
  const auto value = quantity ? apply_prefix(*quantity, 1000) : std::nullopt;
  if (!value || std::abs(*value - std::round(*value)) > 1e-15 * *value) return std::nullopt;
  return std::llround(*value);
}

std::optional<std::uint64_t> parse_bytes(std::string_view text) {
  auto quantity = parse_quantity(text);
  if (!quantity) return std::nullopt;
  std::string& unit = quantity->unit;
  if (unit.size() == 3 && unit.ends_with("ib")) unit.resize(1);
  if (unit.ends_with('b')) unit.pop_back();
  const auto value = apply_prefix(*quantity, 1024);
  if (!value) return std::nullopt;
  return std::llround(*value);
}

std::optional<double> parse_seconds(std::string_view text) {
  const auto quantity = parse_quantity(text);
  if (!quantity || quantity->number < 0) return std::nullopt;
  if (quantity->unit.empty() || quantity->unit == "s") return quantity->number;
  if (quantity->unit == "m" || quantity->unit == "min") return quantity->number * 60;
  if (quantity->unit == "h") return quantity->number * 3600;
  if (quantity->unit == "d") return quantity->number * 86'400;
  return std::nullopt;
}

}  // namespace w2v
