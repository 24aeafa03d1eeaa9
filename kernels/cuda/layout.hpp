// How a block's rows are laid out for a GPU, and cut into pieces that fit its shared memory.
//
// The output rows stand in one list:
//
//     | positives, from up to 16 before the block to its reach after | those further left |
//     negatives |
//
// So however wide the window, the block's own tokens are among the first 32, and rows 16 to 31 are
// the next block's 0 to 15. The list is cut into panels of 48 rows, and every row into tiles of 64
// dimensions. At the default settings that is one panel, of 26 positives and 20 negatives, by two
// tiles.
#pragma once

#include "kernels/common/rule.hpp"

namespace w2v::cuda {

constexpr int input_rows = block_tokens;
constexpr int panel_rows = 48;
constexpr int tile_dims = 64;
/// Kernels for one panel are spared all that a longer reach needs.
constexpr int near_reach = 8;

W2V_HOST_DEVICE constexpr int clamped(int value, int low, int high) {
  return value < low ? low : value > high ? high : value;
}

/// The longest distance at which there can be a pair.
W2V_HOST_DEVICE int reach_of(const Rule& rule, std::uint32_t longest_line) {
  return static_cast<int>(rule.window < longest_line ? rule.window : longest_line - 1);
}

/// The pieces of a block.
struct Cut {
  int tiles = 0;
  int panels = 0;

  bool operator==(const Cut&) const = default;
};

/// That of the largest block among lines of up to this length.
W2V_HOST_DEVICE Cut cut_of(const Rule& rule, std::uint32_t longest_line = max_span_tokens) {
  const int reach = reach_of(rule, longest_line);
  const int outputs =
      input_rows + clamped(2 * reach, 0, max_span_tokens) + static_cast<int>(rule.shared_negatives);
  const int panels = (outputs + panel_rows - 1) / panel_rows;
  return {static_cast<int>((rule.dim + tile_dims - 1) / tile_dims),
          panels == 1 && reach > near_reach ? 2 : panels};
}

struct BlockLayout {
  /// A caller that knows the reach to be 16 or less saves some work by saying so.
  W2V_HOST_DEVICE BlockLayout(const Rule& rule, const Span& span, int block,
                              bool reaches_far = true)
      : index(block),
        first(block * input_rows),
        reach(reach_of(rule, span.longest_line)),
        origin(reaches_far ? clamped(reach, 0, input_rows) : reach) {
    const int far_left = reaches_far ? clamped(first - origin, 0, reach - origin) : 0;
    const int right = clamped(static_cast<int>(span.length) - first - input_rows, 0, reach);
    positives = (origin + input_rows + right + far_left + 1) & ~1;
    turn = positives - far_left;
    outputs = positives + static_cast<int>(rule.shared_negatives);
  }

  /// How far the token of positive `row` stands from the block's first.
  W2V_HOST_DEVICE int offset(int row) const { return row - origin - (row < turn ? 0 : positives); }
  W2V_HOST_DEVICE bool is_negative(int row) const {
    return static_cast<unsigned>(row - positives) < static_cast<unsigned>(outputs - positives);
  }
  W2V_HOST_DEVICE int panels() const { return (outputs + panel_rows - 1) / panel_rows; }

  int index;      ///< In its span.
  int first;      ///< Its first token, in its span.
  int reach;      ///< See `reach_of`.
  int origin;     ///< The output row of its first token.
  int turn;       ///< The first of the positives further left.
  int positives;  ///< Padded to an even number. The negatives follow.
  int outputs;
};

}  // namespace w2v::cuda
