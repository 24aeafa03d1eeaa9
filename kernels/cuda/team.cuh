// A team: how its threads divide a tile, and what they share.
//
// Global memory is reached in three ways only. __ldg reads what no kernel writes. __ldcg and __stcg
// go to L2, where atomics land, so nothing is served stale by this SM's own cache. atomicAdd writes
// the tables, so no team's step overwrites another's.
//
// A comment such as "4 turns", "in 2 warps" or "rare" says how often a loop or a branch runs for a
// block at the default settings. scripts/check-kernels counts instructions by them.
#pragma once

#include <cuda_runtime.h>

#include "kernels/cuda/shared.hpp"

#define W2V_DEVICE __device__ __forceinline__
#define W2V_UNROLLED _Pragma("unroll")
#define W2V_ROLLED _Pragma("unroll 1")

namespace w2v::cuda {

constexpr std::uint32_t no_row = 0xffff'ffff;

W2V_DEVICE int thread() {
  return static_cast<int>(threadIdx.x % team_threads);
}
W2V_DEVICE int warp() {
  return thread() / warp_lanes;
}
W2V_DEVICE int lane() {
  return thread() % warp_lanes;
}

// The threads form 8 groups of 16 columns. Of a tile, a thread has one quad of dimensions in each
// of its group's rows. Of a panel's scores, it has its column's token against the same output rows.
constexpr int groups = 8;
constexpr int own_inputs = input_rows / groups;
constexpr int own_outputs = panel_rows / groups;

W2V_DEVICE int group() {
  return thread() / 16;
}
W2V_DEVICE int column() {
  return thread() % 16;
}
/// They are neighbours, so that they pair with nearly the same positives.
W2V_DEVICE int own_input(int s) {
  return own_inputs * group() + s;
}
/// They are 8 apart, so that a row stays with its thread when it moves up by 16.
W2V_DEVICE int own_output(int s) {
  return group() + groups * s;
}

/// The sum over each `Lanes` lanes, in all of them.
template <int Lanes>
W2V_DEVICE float lane_sum(float value) {
  W2V_UNROLLED for (int gap = Lanes / 2; gap > 0; gap /= 2) {
    value += __shfl_xor_sync(~0U, value, gap);
  }
  return value;
}

/// Calls `body` with each index below `count`. If `Most` bounds that, the loop is unrolled, and the
/// index can pick registers.
template <int Most, class Body>
W2V_DEVICE void for_each_below(int count, Body body) {
  if constexpr (Most > 0) {
    W2V_UNROLLED for (int i = 0; i < Most; ++i) {
      if (i == 0 || i < count) body(i);
    }
  } else {
    W2V_ROLLED for (int i = 0; i < count; ++i) body(i);
  }
}

template <int Count>
struct Quads {
  float4 at[Count];
};

W2V_DEVICE float4 multiply(float factor, float4 a) {
  return {factor * a.x, factor * a.y, factor * a.z, factor * a.w};
}

W2V_DEVICE float4 multiply_add(float factor, float4 a, float4 b) {
  return {fmaf(factor, a.x, b.x), fmaf(factor, a.y, b.y), fmaf(factor, a.z, b.z),
          fmaf(factor, a.w, b.w)};
}

/// Several floats of shared memory, in one access.
template <class Vector>
W2V_DEVICE Vector& as(float* place) {
  return *reinterpret_cast<Vector*>(place);
}

extern __shared__ __align__(16) float shared_floats[];

struct Shared {
  W2V_DEVICE explicit Shared(const SharedPlan& plan)
      : common(*reinterpret_cast<Common*>(shared_floats)),
        scores(reinterpret_cast<Scores*>(shared_floats + SharedPlan::scores)),
        control(shared_floats + plan.control),
        usual(shared_floats + plan.usual),
        list(reinterpret_cast<Slot*>(shared_floats + plan.list)),
        word_pairs(shared_floats + plan.word_pairs),

        flags(reinterpret_cast<std::uint8_t*>(shared_floats + plan.flags)) {}

  Common& common;
  Scores* scores;
  float* control;  ///< The control row. Until the last panel it is the sum of the negatives.
  float* usual;    ///< The mean of the negatives of the span's earlier blocks.
  // For each slot.
  Slot* list;
  float* word_pairs;  ///< Of all slots with its row, times its rate.
  std::uint8_t* flags;
};

}  // namespace w2v::cuda
