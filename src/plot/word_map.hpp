// Words laid out in the plane, and the two ways to draw them.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "plot/tsne.hpp"
#include "w2v/model.hpp"

namespace w2v {

struct WordMap {
  struct Entry {
    std::size_t row = 0;
    std::size_t group = 0;  ///< Which of the chosen words brought it here.
    bool chosen = false;
  };

  std::vector<Entry> entries;  ///< The most important first.
  std::vector<float> values;   ///< Their vectors.
  std::vector<Point> points;   ///< The longer side runs from 0 to 1.

  MatrixView vectors() const {
    const std::size_t dim = values.size() / entries.size();
    return {values.data(), entries.size(), dim, dim};
  }
};

/// Dark enough to read as text on white.
inline std::string_view group_colour(std::size_t group) {
  constexpr std::array<std::string_view, 8> colours{"#1f5fa8", "#c2410c", "#15803d", "#9333ea",
                                                    "#be185d", "#0e7490", "#854d0e", "#475569"};
  return colours[group % colours.size()];
}

/// `word` as valid UTF-8 that has no control characters.
std::string label_text(std::string_view word);

std::string draw_svg(const Model& model, const WordMap& map);
std::string draw_html(const Model& model, const WordMap& map);

}  // namespace w2v
