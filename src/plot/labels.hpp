// Placing labels beside their dots so that none overlap.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "plot/tsne.hpp"

namespace w2v {

struct Box {
  float left = 0;
  float top = 0;
  float width = 0;
  float height = 0;

  float right() const { return left + width; }
  float bottom() const { return top + height; }
  bool overlaps(const Box& other) const {
    return left < other.right() && other.left < right() && top < other.bottom() &&
           other.top < bottom();
  }
};

/// About how wide `text` is in a sans-serif font, in ems.
float text_width(std::string_view text);

/// A box for each dot, of the given width and `height`, as close to it as there is room. No box
/// covers another or a dot. Earlier dots choose first.
std::vector<Box> place_labels(std::span<const Point> dots, float dot_radius,
                              std::span<const float> widths, float height);

}  // namespace w2v
