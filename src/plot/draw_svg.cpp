// A still picture in which every word is labelled. The viewer's font is unknown, so each label
// states its length, and is fitted to it.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/markup.hpp"
#include "plot/labels.hpp"
#include "plot/word_map.hpp"

namespace w2v {
namespace {

// In pixels.
constexpr float label_font_size = 12;
constexpr float label_height = 15;
constexpr float label_baseline = 11.5;
constexpr float label_padding = 1.5;
constexpr float dot_size = 2;
constexpr float picture_margin = 24;

/// Spreads the points until their labels would cover about a tenth of the picture.
std::vector<Point> spread_dots(std::vector<Point> points, const std::vector<float>& widths) {
  const float label_area = label_height * std::accumulate(widths.begin(), widths.end(), 0.0F);
  const float side = std::max(400.0F, std::sqrt(12 * label_area));
  for (Point& point : points) point = {point.x * side, point.y * side};
  return points;
}

Box frame_around(const std::vector<Point>& dots, const std::vector<Box>& labels) {
  Point low = dots[0];
  Point high = dots[0];
  for (std::size_t i = 0; i < dots.size(); ++i) {
    low = {std::min({low.x, dots[i].x, labels[i].left}),
           std::min({low.y, dots[i].y, labels[i].top})};
    high = {std::max({high.x, dots[i].x, labels[i].right()}),
            std::max({high.y, dots[i].y, labels[i].bottom()})};
  }
  return {low.x - picture_margin, low.y - picture_margin, high.x - low.x + 2 * picture_margin,
          high.y - low.y + 2 * picture_margin};
}

/// A line from a dot to its label, if they are too far apart to be seen as one.
std::string leader_line(Point dot, const Box& label) {
  const Point end{std::clamp(dot.x, label.left, label.right()),
                  std::clamp(dot.y, label.top + 3, label.bottom() - 3)};
  if (std::hypot(end.x - dot.x, end.y - dot.y) < 4 * dot_size) return "";
  return fmt::format("<path d='M{:.1f} {:.1f}L{:.1f} {:.1f}'/>\n", dot.x, dot.y, end.x, end.y);
}

}  // namespace

std::string draw_svg(const Model& model, const WordMap& map) {
  std::vector<std::string> texts;
  std::vector<float> widths;
  for (const WordMap::Entry& entry : map.entries) {
    const float ems = text_width(texts.emplace_back(label_text(model.word(entry.row))));
    widths.push_back(ems * label_font_size * (entry.chosen ? 1.1F : 1) + 2 * label_padding);
  }
  const std::vector<Point> dots = spread_dots(map.points, widths);
  const std::vector<Box> labels = place_labels(dots, dot_size, widths, label_height);

  std::string leaders;
  std::string words;
  for (std::size_t i = 0; i < dots.size(); ++i) {
    const WordMap::Entry& entry = map.entries[i];
    leaders += leader_line(dots[i], labels[i]);
    words += fmt::format(
        "<g fill='{}'{}><circle cx='{:.1f}' cy='{:.1f}' r='{}'/><text x='{:.1f}' y='{:.1f}' "
        "textLength='{:.1f}' lengthAdjust='spacingAndGlyphs'>{}</text></g>\n",
        group_colour(entry.group), entry.chosen ? " font-weight='bold'" : "", dots[i].x, dots[i].y,
        dot_size, labels[i].left + label_padding, labels[i].top + label_baseline,
        labels[i].width - 2 * label_padding, escape_markup(texts[i]));
  }

  const Box frame = frame_around(dots, labels);
  return fmt::format(R"(<?xml version='1.0' encoding='UTF-8'?>
<svg xmlns='http://www.w3.org/2000/svg' width='{2:.0f}' height='{3:.0f}' viewBox='{0:.0f} {1:.0f} {2:.0f} {3:.0f}'
     font-family='Helvetica, Arial, sans-serif' font-size='{4}'>
<title>t-SNE map of {5} words</title>
<rect x='{0:.0f}' y='{1:.0f}' width='{2:.0f}' height='{3:.0f}' fill='white'/>
<g stroke='#98a2b3' stroke-width='0.7'>
{6}</g>
{7}</svg>
)",
                     frame.left, frame.top, frame.width, frame.height, label_font_size, dots.size(),
                     leaders, words);
}

}  // namespace w2v
