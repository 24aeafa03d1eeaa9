// Queries as people type them: "king - man + woman".
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "w2v/model.hpp"

namespace w2v::cli {

struct Expression {
  std::vector<std::string> plus;
  std::vector<std::string> minus;
  std::string text;  ///< How it was understood, with spaces around the signs.
};

/// Whatever is a word of the model is taken as that word, so "c++" and "x-ray" need no quoting.
/// Words with no sign between them are added. Throws UsageError if a sign has no word after it.
Expression parse_expression(const Model& model, std::string_view typed);

/// '+' or '-', if `token` is one of them in any width.
std::optional<char> sign_of(std::string_view token);

}  // namespace w2v::cli
