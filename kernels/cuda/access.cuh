// How a thread's quads come from a table, and how its steps go back.
//
// No product cares in which order a tile has its dimensions. So a quad is whichever four let half a
// warp reach whole sectors with each load and each atomic.
#pragma once

#include "kernels/cuda/team.cuh"

// Hides from the optimizer where a value came from. It costs no instruction.
#ifdef __CUDA_ARCH__
#define W2V_OPAQUE(value, kind) asm("" : "+" kind(value))
#else
#define W2V_OPAQUE(value, kind)
#endif

namespace w2v::cuda {

/// Four dimensions 16 apart. `width` is how many of the tile's dimensions the table has.
struct ScalarAccess {
  W2V_DEVICE static int start() { return column(); }
  W2V_DEVICE static int narrowest_whole() { return tile_dims; }

  W2V_DEVICE static void load(float4& quad, const float* from, int width) {
    if (width > 0) quad.x = __ldcg(from);
    if (width > 16) quad.y = __ldcg(from + 16);
    if (width > 32) quad.z = __ldcg(from + 32);
    if (width > 48) quad.w = __ldcg(from + 48);
  }

  W2V_DEVICE static void add(float* to, float4 quad, int width) {
    atomicAdd(to, quad.x);
    if (width > 16) atomicAdd(to + 16, quad.y);
    if (width > 32) atomicAdd(to + 32, quad.z);
    if (width > 48) atomicAdd(to + 48, quad.w);
  }
};

/// Four dimensions side by side.
struct VectorAccess {
  W2V_DEVICE static int start() { return 4 * column(); }
  W2V_DEVICE static int narrowest_whole() { return start() + 4; }

  W2V_DEVICE static void load(float4& quad, const float* from, int width) {
    if (width > start()) quad = __ldcg(reinterpret_cast<const float4*>(from));
  }

  template <class Quad>  // so that it is compiled only where it is used
  W2V_DEVICE static void add(float* to, Quad quad, int width) {
    if (width > start()) atomicAdd(reinterpret_cast<Quad*>(to), quad);
  }
};

/// Each is a `Slot::row`.
template <int Count>
struct RowList {
  std::uint32_t at[Count];
};

/// Each of its two jobs has a short way for the usual case, where no element needs a guard. With
/// many tiles in registers, those that would be spent on saving instructions cannot be spared.
template <class Access, int Tiles>
class TableAccess {
 public:
  W2V_DEVICE explicit TableAccess(RacyTable table)
      : start_(table.data + Access::start()), stride_(static_cast<int>(table.stride)) {
    if constexpr (has_registers) {
      W2V_OPAQUE(start_, "l");  // or it is summed again for every row
    }
#ifdef __CUDA_ARCH__
    __builtin_assume(__isGlobal(start_));
#endif
  }

  /// `Tiles` tiles from `first` on. It leaves a quad as it is where there is no row, or the row has
  /// no such dimensions.
  template <int Count>
  W2V_DEVICE void load(Quads<Count>* quads, const RowList<Count>& rows, int first) const {
    const int last_width = stride_ - (first + Tiles - 1) * tile_dims;
    // NOLINTNEXTLINE(bugprone-branch-clone): one is chosen when compiling, and one when running
    if constexpr (!has_registers) {
      load(quads, rows, first, last_width);
    } else if (last_width < tile_dims) {  // rare
      load(quads, rows, first, last_width);
    } else {
      load(quads, rows, first, tile_dims);
    }
  }

  /// A guarded atomic costs a branch. Within a line, only a panel's last rows are ever missing.
  template <int Count>
  W2V_DEVICE void add(const Quads<Count>& steps, const RowList<Count>& rows, int tile) const {
    constexpr int sure = Count == own_outputs ? Count - 1 : Count;
    const int width = stride_ - tile * tile_dims;
    std::uint32_t last = width < Access::narrowest_whole() ? no_row : 0;
    W2V_UNROLLED for (int s = 0; s < sure; ++s) last = max(last, rows.at[s]);
    W2V_OPAQUE(last, "r");  // or it becomes two branches
    if (last == no_row) {   // rare
      W2V_UNROLLED for (int s = 0; s < Count; ++s) {
        if (rows.at[s] != no_row) Access::add(place(rows.at[s], tile), steps.at[s], width);
      }
      return;
    }
    W2V_UNROLLED for (int s = 0; s < Count; ++s) {
      if (s < sure || rows.at[s] != no_row) {
        Access::add(place(rows.at[s], tile), steps.at[s], tile_dims);
      }
    }
  }

 private:
  static constexpr bool has_registers = Tiles <= 2;

  template <int Count>
  W2V_DEVICE void load(Quads<Count>* quads, const RowList<Count>& rows, int first,
                       int last_width) const {
    W2V_UNROLLED for (int s = 0; s < Count; ++s) {
      if (rows.at[s] == no_row) continue;
      const float* const from = place(rows.at[s], first);
      W2V_UNROLLED for (int t = 0; t < Tiles; ++t) {
        Access::load(quads[t].at[s], from + t * tile_dims,
                     last_width + (Tiles - 1 - t) * tile_dims);
      }
    }
  }

  W2V_DEVICE float* place(std::uint32_t row, int tile) const {
    return start_ + std::size_t{row} * row_unit + tile * tile_dims;
  }

  float* start_;
  int stride_;
};

}  // namespace w2v::cuda
