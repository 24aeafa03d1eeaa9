// What the control variate and the limit need of the rows: the negatives' mean, and mean squares.
// The last warp takes them while the other three score, with two of a tile's dimensions to a lane.
#pragma once

#include "kernels/cuda/team.cuh"

namespace w2v::cuda {

class Moments {
 public:
  W2V_DEVICE void add(const KernelRule& rule, const BlockLayout& block, int panel, int tile,
                      const Shared& shared) {
    Tile& staged = shared.common.tile;
    const int d = 2 * lane();
    float2& control = as<float2>(shared.control + tile * tile_dims + d);
    float2 sum{};
    if (panel == 0) {
      W2V_UNROLLED for (auto& row : staged.inputs) add_square(as<float2>(row + d), inputs_);
    } else {
      sum = control;
    }

    const int end = min(block.outputs - panel * panel_rows, panel_rows);
    const int begin = clamped(block.positives - panel * panel_rows, 0, end);
    float* const last = &staged.outputs[0][d] + end * tile_pitch;
    float* row = &staged.outputs[0][d] + begin * tile_pitch;
    const auto add_rows = [&](int count) {
      W2V_UNROLLED for (int j = 0; j < count; ++j, row += tile_pitch) {
        const float2 y = as<float2>(row);
        sum = {sum.x + y.x, sum.y + y.y};
        add_square(y, negatives_);
      }
    };
    if ((end - begin) % 4 != 0) add_rows(2);     // rare
    W2V_ROLLED while (row != last) add_rows(4);  // 5 turns

    if (panel + 1 == block.panels()) {
      float2& stored = as<float2>(shared.usual + tile * tile_dims + d);
      float2 usual = block.index == 0 ? float2{} : stored;
      sum = {control_of(sum.x, usual.x, rule, block), control_of(sum.y, usual.y, rule, block)};
      stored = usual;
    }
    control = sum;
  }

  /// `tokens` is how many of the block's places the span fills.
  W2V_DEVICE void store(const KernelRule& rule, int tokens, const Shared& shared) const {
    const float inputs = lane_sum<warp_lanes>(inputs_);
    const float negatives = lane_sum<warp_lanes>(negatives_);
    if (lane() != 0) return;
    shared.common.input_square = __fdividef(inputs, tokens);
    shared.common.negative_square = negatives * rule.per_negative;
  }

 private:
  W2V_DEVICE static void add_square(float2 two, float& square) {
    square = fmaf(two.y, two.y, fmaf(two.x, two.x, square));
  }

  /// The control row turns the boosted negatives into the rule's, when it is added as many times as
  /// they are subtracted. This also takes their mean into `usual`.
  W2V_DEVICE static float control_of(float sum, float& usual, const KernelRule& rule,
                                     const BlockLayout& block) {
    const float mean = sum * rule.per_negative;
    const float control = mean * rule.later_boost - usual;
    usual += (mean - usual) * __fdividef(1, block.index + 1);
    return block.index == 0 ? 0 : control;
  }

  float inputs_ = 0;
  float negatives_ = 0;
};

}  // namespace w2v::cuda
