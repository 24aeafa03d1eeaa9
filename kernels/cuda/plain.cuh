// A block's three products for one tile and one panel, with multiply-adds in register tiles.
#pragma once

#include "kernels/cuda/team.cuh"

namespace w2v::cuda {

class PlainProducts {
  /// Whether the panel's first 24 rows are positives, within a reach of 5.
  W2V_DEVICE static int is_narrow(const BlockLayout& block, int panel) {
    return panel == 0 && block.reach <= 5 && block.turn >= 24 ? 1 : 0;
  }

 public:
  /// Three warps score a panel, and a thread 2 of its rows by 4 tokens. A narrow band gives a
  /// positive pairs with only 12 tokens in a row. So a thread's tokens start where those of its
  /// first row do, and that row skips the last.
  class Strip {
   public:
    W2V_DEVICE Strip(const BlockLayout& block, int panel)
        : first_token_(lane() % 4 + clamped(first_row() - 2 * block.reach, 0, 4)),
          narrow_(is_narrow(block, panel)) {}

    W2V_DEVICE void add(Tile& tile) {
      float* const y = tile.outputs[first_row()];
      W2V_UNROLLED for (int d = 0; d < tile_dims; d += 4) {
        const float4 first = as<float4>(y + d), second = as<float4>(y + apart * tile_pitch + d);
        W2V_UNROLLED for (int i = 0; i < 4; ++i) {
          const float4 x = as<float4>(&tile.inputs[token(i)][d]);
          if (i < 3) add_dot(x, first, sums_[0][i]);
          add_dot(x, second, sums_[1][i]);
        }
      }
      if (narrow_ == 0) {  // rare
        W2V_ROLLED for (int turn = 0; turn < tile_dims; turn += 16) {
          W2V_UNROLLED for (int d = turn; d < turn + 16; d += 4) {
            add_dot(as<float4>(&tile.inputs[token(3)][d]), as<float4>(y + d), sums_[0][3]);
          }
        }
      }
    }

    W2V_DEVICE void store(Scores& scores) const {
      W2V_UNROLLED for (int j = 0; j < 2; ++j) {
        W2V_UNROLLED for (int i = 0; i < 4; ++i) scores[first_row() + apart * j][token(i)] =
            sums_[j][i];
      }
    }

   private:
    static constexpr int apart = panel_rows / 2;

    W2V_DEVICE static int first_row() { return thread() / 4; }
    W2V_DEVICE int token(int i) const {
      return i < 3 ? first_token_ + 4 * i : (first_token_ + 12) % 16U;
    }
    W2V_DEVICE static void add_dot(float4 a, float4 b, float& sum) {
      sum = fmaf(a.w, b.w, fmaf(a.z, b.z, fmaf(a.y, b.y, fmaf(a.x, b.x, sum))));
    }

    const int first_token_;
    const int narrow_;
    float sums_[2][4]{};
  };

  /// A thread sums its own quads. It skips the positives that neither of its tokens can reach.
  class InputSteps {
   public:
    W2V_DEVICE void start(const Quads<own_inputs>& steps) { sums_ = steps; }

    W2V_DEVICE void add(Tile& tile, Scores& gradients, const BlockLayout& block, int panel) {
      const auto in_panel = [&](int row) {
        return clamped(row - panel * panel_rows, 0, panel_rows) & 62;  // even
      };
      const int own = block.origin + own_input(0);
      const int rest = in_panel(block.turn);
      const int band_end = min(in_panel(own + own_inputs + block.reach + 1), rest);
      const int band_begin = min(in_panel(own - block.reach), band_end);
      Walk band(tile, gradients, band_begin);
      add_odd_rows(band, band_end - band_begin);
      W2V_ROLLED while (band.is_before(tile, band_end)) add_rows<8>(band);  // 1 turn

      const int end = in_panel(block.outputs);
      Walk others(tile, gradients, rest);
      add_odd_rows(others, end - rest);
      W2V_ROLLED while (others.is_before(tile, end)) add_rows<8>(others);  // 2 turns
    }

    W2V_DEVICE Quads<own_inputs> take(Tile& /*tile*/) const { return sums_; }

   private:
    /// This thread's part of an output row, and its tokens' gradients for that.
    struct Walk {
      W2V_DEVICE Walk(Tile& tile, Scores& gradients, int row)
          : y(quad_of(tile, row)), g(&gradients[0][own_input(0)] + row * score_pitch) {}
      W2V_DEVICE static float* quad_of(Tile& tile, int row) {
        return &tile.outputs[0][4 * column()] + row * tile_pitch;
      }
      W2V_DEVICE bool is_before(Tile& tile, int row) const { return y != quad_of(tile, row); }

      float* y;
      float* g;
    };

    template <int Count>
    W2V_DEVICE void add_rows(Walk& walk) {
      W2V_UNROLLED for (int j = 0; j < Count; ++j, walk.g += score_pitch, walk.y += tile_pitch) {
        const float2 g = as<float2>(walk.g);
        const float4 y = as<float4>(walk.y);
        sums_.at[0] = multiply_add(g.x, y, sums_.at[0]);
        sums_.at[1] = multiply_add(g.y, y, sums_.at[1]);
      }
    }

    /// Of an even `count` of rows, so many that the rest are a multiple of 8.
    W2V_DEVICE void add_odd_rows(Walk& walk, int count) {
      if ((count & 2) != 0) add_rows<2>(walk);  // rare
      if ((count & 4) != 0) add_rows<4>(walk);
    }

    Quads<own_inputs> sums_{};
  };

  /// In parts of 8 rows by 4 tokens. Three of those are corners that a narrow band leaves out.
  W2V_DEVICE static Quads<own_outputs> output_steps(Tile& tile, Scores& gradients,
                                                    const BlockLayout& block, int panel) {
    Quads<own_outputs> sums{};
    W2V_UNROLLED for (int first = 0; first < input_rows; first += 4) {
      const Quads<4> x = four_inputs(tile, first);
      W2V_UNROLLED for (int s = 0; s < own_outputs; ++s) {
        const bool is_corner = (s == 0 && first >= 8) || (s == 2 && first == 0);
        if (!is_corner) add_part(sums.at[s], &gradients[own_output(s)][first], x);
      }
    }
    if (is_narrow(block, panel) == 0) {  // rare
      // Rolled, or all of the inputs above would stay in registers for it.
      W2V_ROLLED for (int first = 8; first <= input_rows; first += 4) {
        const Quads<4> x = four_inputs(tile, first % input_rows);
        if (first < input_rows) add_part(sums.at[0], &gradients[own_output(0)][first], x);
        if (first == input_rows) add_part(sums.at[2], gradients[own_output(2)], x);
      }
    }
    return sums;
  }

 private:
  W2V_DEVICE static Quads<4> four_inputs(Tile& tile, int first) {
    Quads<4> x;
    W2V_UNROLLED for (int i = 0; i < 4; ++i) x.at[i] =
        as<float4>(&tile.inputs[first + i][4 * column()]);
    return x;
  }

  W2V_DEVICE static void add_part(float4& sum, float* gradients, const Quads<4>& x) {
    const float4 g = as<float4>(gradients);
    sum = multiply_add(g.y, x.at[1], multiply_add(g.x, x.at[0], sum));
    sum = multiply_add(g.w, x.at[3], multiply_add(g.z, x.at[2], sum));
  }
};

}  // namespace w2v::cuda
