#include "cli/expression.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/lines.hpp"
#include "base/quoting.hpp"
#include "w2v/error.hpp"

namespace w2v::cli {
namespace {

bool is_sign(std::string_view token) {
  return token == "+" || token == "-";
}

/// Parts "-man" and "king-man+woman" at their signs. "well-known" stays whole even if the model
/// lacks it, since a subtraction is the less likely meaning.
std::vector<std::string_view> split_at_signs(const Model& model, std::string_view field) {
  if (model.find(field)) return {field};
  if (field.size() > 1 && is_sign(field.substr(0, 1)) && model.find(field.substr(1))) {
    return {field.substr(0, 1), field.substr(1)};
  }
  if (field.find('+') == std::string_view::npos) return {field};
  std::vector<std::string_view> tokens;
  for (std::string_view rest = field; !rest.empty(); rest.remove_prefix(tokens.back().size())) {
    tokens.push_back(rest.substr(0, std::max<std::size_t>(1, rest.find_first_of("+-"))));
  }
  if (is_sign(tokens.back())) return {field};
  return tokens;
}

std::vector<std::string_view> expression_tokens(const Model& model, std::string_view typed) {
  if (model.find(typed)) return {typed};
  std::string_view rest = trimmed(typed);
  if (model.find(rest)) return {rest};
  std::vector<std::string_view> tokens;
  while (!rest.empty()) {
    const std::vector<std::string_view> parts = split_at_signs(model, pop_field(rest));
    tokens.insert(tokens.begin(), parts.begin(), parts.end());
  }
  return tokens;
}

}  // namespace

Expression parse_expression(const Model& model, std::string_view typed) {
  const std::vector<std::string_view> tokens = expression_tokens(model, typed);
  Expression expression;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    std::string_view sign = "+";
    if (is_sign(tokens[i]) && tokens.size() > 1) {
      sign = tokens[i++];
      if (i == tokens.size()) {
        throw UsageError(
            fmt::format("{} needs a word after its last sign, as in king - man + woman",
                        in_quotes(trimmed(typed))));
      }
    }
    (sign == "+" ? expression.plus : expression.minus).emplace_back(tokens[i]);
    if (!expression.text.empty()) expression.text += ' ';
    if (!expression.text.empty() || sign == "-") expression.text.append(sign) += ' ';
    expression.text += tokens[i];
  }
  return expression;
}

}  // namespace w2v::cli
