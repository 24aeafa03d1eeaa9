// Finding the word that a user means.
#pragma once

#include <string_view>
#include <vector>

#include "w2v/model.hpp"

namespace w2v {

/// Up to `count` words that `typed` may be a slip for: those that differ only in letter case, then
/// those that add a tag, then by edit distance, then commonest first.
std::vector<std::string_view> closest_spellings(const Model& model, std::string_view typed,
                                                std::size_t count = 5);

}  // namespace w2v
