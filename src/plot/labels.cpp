#include "plot/labels.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <unordered_map>

#include "text/words.hpp"

namespace w2v {
namespace {

/// The boxes placed so far, filed under each cell of a grid that they touch.
class Occupied {
 public:
  void add(const Box& box) {
    for_each_cell(box, [&](std::int64_t cell) { cells_[cell].push_back(box); });
  }

  bool has_room_for(const Box& box) const {
    bool free = true;
    for_each_cell(box, [&](std::int64_t cell) {
      const auto found = free ? cells_.find(cell) : cells_.end();
      if (found == cells_.end()) return;
      free = std::none_of(found->second.begin(), found->second.end(),
                          [&](const Box& other) { return box.overlaps(other); });
    });
    return free;
  }

 private:
  template <class Visit>
  static void for_each_cell(const Box& box, Visit visit) {
    const auto cell = [](float place) { return static_cast<std::int64_t>(std::floor(place / 64)); };
    for (std::int64_t x = cell(box.left); x <= cell(box.right()); ++x) {
      for (std::int64_t y = cell(box.top); y <= cell(box.bottom()); ++y) visit(x * (1 << 24) + y);
    }
  }

  std::unordered_map<std::int64_t, std::vector<Box>> cells_;
};

/// Tries all around the dot, starting at its right, in ever wider rings.
Box nearest_free_box(const Occupied& occupied, Point dot, float gap, float width, float height) {
  for (int ring = 0;; ++ring) {
    const float distance = gap + static_cast<float>(ring) * height / 3;
    const int directions = 8 * (1 + ring / 2);
    for (int turn = 0; turn < directions; ++turn) {
      const float angle = 2 * std::numbers::pi_v<float> * turn / directions;
      // Onto a square, so that the box touches the ring with an edge or a corner.
      const float longer = std::max(std::abs(std::cos(angle)), std::abs(std::sin(angle)));
      const float x = dot.x + std::cos(angle) / longer * (distance + width / 2);
      const float y = dot.y - std::sin(angle) / longer * (distance + height / 2);
      const Box box{x - width / 2, y - height / 2, width, height};
      if (occupied.has_room_for(box)) return box;
    }
  }
}

float character_width(char32_t code) {
  const auto among = [&](std::u32string_view set) { return set.find(code) != set.npos; };
  if (among(U"ijl'|")) return 0.23F;
  if (among(U"ftI .,:;!/\\[]")) return 0.28F;
  if (among(U"r()-\"`{}*")) return 0.34F;
  if (among(U"cksvxyzJ")) return 0.5F;
  if (among(U"wmMW%@")) return code == U'w' ? 0.72F : 0.85F;
  const auto point = static_cast<utf8proc_int32_t>(code);
  const int columns = utf8proc_charwidth(point);
  if (columns != 1) return 0.5F * static_cast<float>(columns);
  return utf8proc_category(point) == UTF8PROC_CATEGORY_LU ? 0.7F : 0.56F;
}

}  // namespace

float text_width(std::string_view text) {
  float width = 0;
  for (const char32_t code : code_points(text)) width += character_width(code);
  return std::max(width, character_width(U'i'));
}

std::vector<Box> place_labels(std::span<const Point> dots, float dot_radius,
                              std::span<const float> widths, float height) {
  Occupied occupied;
  for (const Point& dot : dots) {
    occupied.add({dot.x - dot_radius, dot.y - dot_radius, 2 * dot_radius, 2 * dot_radius});
  }
  std::vector<Box> boxes;
  for (std::size_t i = 0; i < dots.size(); ++i) {
    boxes.push_back(nearest_free_box(occupied, dots[i], dot_radius + 0.5F, widths[i], height));
    occupied.add(boxes.back());
  }
  return boxes;
}

}  // namespace w2v
