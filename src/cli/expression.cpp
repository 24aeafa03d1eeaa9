#include "cli/expression.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/lines.hpp"
#include "base/quoting.hpp"
#include "w2v/error.hpp"

namespace w2v::cli {
namespace {

std::string replaced(std::string_view text, std::string_view old, std::string_view with) {
  std::string result;
  for (std::size_t at = 0; (at = text.find(old)) != std::string_view::npos;) {
    result.append(text.substr(0, at)).append(with);
    text.remove_prefix(at + old.size());
  }
  return result.append(text);
}

/// From the signs that a Japanese or Chinese keyboard types.
std::string with_plain_signs(std::string_view text) {
  return replaced(replaced(replaced(text, "＋", "+"), "－", "-"), "−", "-");
}

/// Parts "-man" and "king-man+woman" at their signs. "well-known" stays whole even if the model
/// lacks it, since a subtraction is the less likely meaning.
std::vector<std::string> split_at_signs(const Model& model, std::string_view typed) {
  if (model.find(typed)) return {std::string(typed)};
  const std::string field = with_plain_signs(typed);
  if (field.size() > 1 && sign_of(field.substr(0, 1)) && model.find(field.substr(1))) {
    return {field.substr(0, 1), field.substr(1)};
  }
  if (field == typed && field.find('+') == std::string::npos) return {field};
  std::vector<std::string> tokens;
  for (std::string_view rest = field; !rest.empty(); rest.remove_prefix(tokens.back().size())) {
    tokens.emplace_back(rest.substr(0, std::max<std::size_t>(1, rest.find_first_of("+-"))));
  }
  if (sign_of(tokens.back())) return {std::string(typed)};
  return tokens;
}

std::vector<std::string> expression_tokens(const Model& model, std::string_view typed) {
  if (model.find(typed)) return {std::string(typed)};
  if (model.find(trimmed(typed))) return {std::string(trimmed(typed))};
  const std::string spaced = replaced(typed, "\u3000", " ");
  std::string_view rest = trimmed(spaced);
  if (model.find(rest)) return {std::string(rest)};
  std::vector<std::string> tokens;
  while (!rest.empty()) {
    const std::vector<std::string> parts = split_at_signs(model, pop_field(rest));
    tokens.insert(tokens.begin(), parts.begin(), parts.end());
  }
  return model.join_phrases(std::move(tokens));
}

}  // namespace

std::optional<char> sign_of(std::string_view token) {
  // A Japanese keyboard's minus key types the mark of a long vowel, which is no word on its own.
  const std::string plain = token == "ー" ? "-" : with_plain_signs(token);
  return plain == "+" || plain == "-" ? std::optional(plain[0]) : std::nullopt;
}

Expression parse_expression(const Model& model, std::string_view typed) {
  const std::vector<std::string> tokens = expression_tokens(model, typed);
  Expression expression;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const bool is_signed = tokens.size() > 1 && sign_of(tokens[i]);
    const char sign = is_signed ? sign_of(tokens[i]).value_or('+') : '+';
    if (is_signed && ++i == tokens.size()) {
      throw UsageError(fmt::format("{} needs a word after its last sign, as in king - man + woman",
                                   in_quotes(trimmed(typed))));
    }
    (sign == '-' ? expression.minus : expression.plus).emplace_back(tokens[i]);
    if (!expression.text.empty()) expression.text += ' ';
    if (!expression.text.empty() || sign == '-') expression.text += {sign, ' '};
    expression.text += tokens[i];
  }
  return expression;
}

}  // namespace w2v::cli
