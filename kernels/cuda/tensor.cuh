// A block's three products for one tile and one panel, on tensor cores. They take the first 19 bits
// of a float32 as a tf32 operand, and their sums are float32.
//
// For the steps, a warp takes 16 of the tile's dimensions. It leaves its results in those columns
// of the tile, which no other warp reads, and each thread then takes its own quads.
//
// nvcuda::wmma would hide the lanes' layout, but for tf32 it compiles to generic loads with 64-bit
// addresses: twice the instructions, and spills.
#pragma once

#include "kernels/cuda/team.cuh"

namespace w2v::cuda {

/// sum += a * b for a warp, with shapes 16 x 8, 8 x 8 and 16 x 8. With r = lane / 4 and c = lane %
/// 4:
///
///     a holds (r, c), (r + 8, c), (r, c + 4) and (r + 8, c + 4)
///     b holds (c, r) and (c + 4, r)
///     sum holds (r, 2c), (r, 2c + 1), (r + 8, 2c) and (r + 8, 2c + 1)
#ifdef __CUDACC__
W2V_DEVICE void multiply_tf32(float4& sum, float4 a, float2 b) {
  asm volatile(
      "mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 "
      "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+f"(sum.x), "+f"(sum.y), "+f"(sum.z), "+f"(sum.w)
      : "r"(__float_as_uint(a.x)), "r"(__float_as_uint(a.y)), "r"(__float_as_uint(a.z)),
        "r"(__float_as_uint(a.w)), "r"(__float_as_uint(b.x)), "r"(__float_as_uint(b.y)));
}
#else
void multiply_tf32(float4& sum, float4 a, float2 b);  // the emulator's
#endif

/// Loads four 8 x 4 matrices for a warp. Lane 8m + i gives the address of row i of matrix m, and
/// each lane gets element (r, c) of all four.
#ifdef __CUDACC__
W2V_DEVICE float4 load_matrices(const float* row) {
  uint4 bits;
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(bits.x), "=r"(bits.y), "=r"(bits.z), "=r"(bits.w)
               : "r"(static_cast<unsigned>(__cvta_generic_to_shared(row)))
               : "memory");
  return {__uint_as_float(bits.x), __uint_as_float(bits.y), __uint_as_float(bits.z),
          __uint_as_float(bits.w)};
}
#else
float4 load_matrices(const float* row);
#endif

class TensorProducts {
  static constexpr int side = 16;  // of a result

  // A lane's part of a factor in shared memory, for 16 rows or columns and 8 terms from `k` on.
  // On the right, that is `b` for the first 8 columns, and then for the others.

  /// The terms of a sum lie side by side.
  struct Along {
    const float* first;
    int pitch;

    W2V_DEVICE float4 left(int k) const {
      return load_matrices(first + lane() % 16 * pitch + lane() / 16 * 4 + k);
    }
    W2V_DEVICE float4 right(int k) const {
      return load_matrices(first + (lane() % 8 + lane() / 16 * 8) * pitch + lane() / 8 % 2 * 4 + k);
    }
  };

  /// Each term is in a row of its own. Their order is free where both factors are such, and a lane
  /// then takes two with a `Gap` of 1, which puts the warp's loads in different banks.
  template <int Gap>
  struct Across {
    const float* first;
    int pitch;

    W2V_DEVICE float4 left(int k) const {
      return {at(k, 0), at(k, 8), at(k + Gap, 0), at(k + Gap, 8)};
    }
    W2V_DEVICE float4 right(int k) const {
      return {at(k, 0), at(k + Gap, 0), at(k, 8), at(k + Gap, 8)};
    }
    W2V_DEVICE float at(int k, int offset) const {
      return (first + lane() % 4 * (Gap == 1 ? 2 : 1) * pitch + lane() / 4)[k * pitch + offset];
    }
  };

  /// A 16 by 16 part of a product.
  class Sum {
   public:
    W2V_DEVICE void add(float4 left, float4 right) {
      multiply_tf32(halves_[0], left, {right.x, right.y});
      multiply_tf32(halves_[1], left, {right.z, right.w});
    }

    W2V_DEVICE void store(float* first, int pitch) const {
      float* const own = first + lane() / 4 * pitch + lane() % 4 * 2;
      W2V_UNROLLED for (int half = 0; half < 2; ++half) {
        as<float2>(own + 8 * half) = {halves_[half].x, halves_[half].y};
        as<float2>(own + 8 * half + 8 * pitch) = {halves_[half].z, halves_[half].w};
      }
    }

   private:
    float4 halves_[2]{};
  };

  W2V_DEVICE static int first_of_warp() { return side * warp(); }

 public:
  /// A warp scores a strip of 16 output rows.
  class Strip {
   public:
    W2V_DEVICE Strip(const BlockLayout& /*block*/, int /*panel*/) {}

    W2V_DEVICE void add(Tile& tile) {
      const Along y{tile.outputs[first_of_warp()], tile_pitch}, x{tile.inputs[0], tile_pitch};
      W2V_UNROLLED for (int d = 0; d < tile_dims; d += 8) sum_.add(y.left(d), x.right(d));
    }

    W2V_DEVICE void store(Scores& scores) const {
      sum_.store(scores[first_of_warp()], score_pitch);
    }

   private:
    Sum sum_;
  };

  class InputSteps {
   public:
    W2V_DEVICE void start(const Quads<own_inputs>& steps) { start_ = steps; }

    W2V_DEVICE void add(Tile& tile, Scores& gradients, const BlockLayout& /*block*/,
                        int /*panel*/) {
      const Across<1> g{gradients[0], score_pitch},
          y{&tile.outputs[0][first_of_warp()], tile_pitch};
      W2V_UNROLLED for (int row = 0; row < panel_rows; row += 8)
          sum_.add(g.left(row), y.right(row));
    }

    /// After the outputs' steps, which need the inputs that this replaces.
    W2V_DEVICE Quads<own_inputs> take(Tile& tile) const {
      sum_.store(&tile.inputs[0][first_of_warp()], tile_pitch);
      __syncthreads();
      Quads<own_inputs> steps;
      W2V_UNROLLED for (int s = 0; s < own_inputs; ++s) {
        steps.at[s] =
            multiply_add(1, start_.at[s], as<float4>(&tile.inputs[own_input(s)][4 * column()]));
      }
      return steps;
    }

   private:
    Quads<own_inputs> start_{};
    Sum sum_;
  };

  W2V_DEVICE static Quads<own_outputs> output_steps(Tile& tile, Scores& gradients,
                                                    const BlockLayout& /*block*/, int /*panel*/) {
    Sum sums[panel_rows / side];
    W2V_UNROLLED for (int token = 0; token < input_rows; token += 8) {
      const float4 x = Across<4>{&tile.inputs[0][first_of_warp()], tile_pitch}.right(token);
      W2V_UNROLLED for (int i = 0; i < panel_rows / side; ++i) {
        sums[i].add(Along{gradients[side * i], score_pitch}.left(token), x);
      }
    }
    __syncwarp();
    W2V_UNROLLED for (int i = 0; i < panel_rows / side; ++i) {
      sums[i].store(&tile.outputs[side * i][first_of_warp()], tile_pitch);
    }
    __syncthreads();
    Quads<own_outputs> steps;
    W2V_UNROLLED for (int s = 0; s < own_outputs; ++s) {
      steps.at[s] = as<float4>(&tile.outputs[own_output(s)][4 * column()]);
    }
    return steps;
  }
};

}  // namespace w2v::cuda
