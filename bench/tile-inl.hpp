// The arithmetic of one tile of the window rule, compiled once for each SIMD target.
//
// Lanes run across dimensions, and rows are worked on where they lie in the tables.
//
//   Score:  two contexts by six targets at a time, in twelve accumulators. One transposing
//           reduction turns those into a vector of dot products, and one sigmoid serves them all.
//   Update: for each vector of dimensions, the targets' values and their changes stay in registers
//           while the contexts stream past: one load and one store for twelve multiply-adds.

// Highway includes this file once for each target, so the usual guard would not do.
#if defined(W2V_TILE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef W2V_TILE_INL
#undef W2V_TILE_INL
#else
#define W2V_TILE_INL
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <cmath>

#include "kernels/common/rule.hpp"

#define W2V_UNROLL _Pragma("GCC unroll 16")

HWY_BEFORE_NAMESPACE();
namespace w2v::bench::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::CappedTag<float, 16>;
using Vector = hn::Vec<Floats>;
constexpr Floats floats;
constexpr std::size_t lanes = hn::MaxLanes(floats);
constexpr std::size_t line_floats = 16;

/// Vectors of dimensions that the update takes at once: two where there are 32 registers.
constexpr std::size_t update_vectors = lanes == 16 || HWY_ARCH_ARM_A64 ? 2 : 1;

/// What the draws decide for one tile of a window's targets.
struct alignas(64) TargetRows {
  /// The first `count` are the targets. The last is the input row that is next to come within
  /// reach, which is prefetched with them.
  float* row[tile_targets + 1];
  std::uint16_t count;
  std::uint16_t radius;  ///< The window's.
  float first_label;     ///< The other targets are negatives.
};

struct Tile {
  float* const* contexts;
  std::size_t context_count;
  const TargetRows* targets;
  const TargetRows* ahead;  ///< A later tile's, to prefetch.
  std::size_t width;        ///< `dim`, rounded up to whole vectors.
  float learning_rate;
};

/// Keeps a loaded vector in a register. GCC would rather load it again for each use.
HWY_INLINE Vector in_register(Vector v) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
  asm("" : "+v"(v.raw));
#endif
  return v;
}

/// L2 can have many more misses in flight than L1, which tells most when another chiplet has the
/// row.
HWY_INLINE void prefetch_to_l2(const float* address) {
  __builtin_prefetch(address, 0, 2);
}

/// Sums log(1 + exp(-z)) = max(-z, 0) + log(1 + exp(-|z|)) without a logarithm for each term: the
/// second parts are multiplied up, each at most 2, and one logarithm a lane is taken now and then.
class LossTerms {
 public:
  HWY_INLINE LossTerms() : linear_(hn::Zero(floats)), product_(hn::Set(floats, 1)) {}

  HWY_INLINE void add(Vector linear, Vector factor) {
    linear_ = hn::Add(linear_, linear);
    product_ = hn::Mul(product_, factor);
    if (HWY_UNLIKELY(++factors_ == 120)) total();  // 2^120 still fits a float
  }

  HWY_NOINLINE double total() {
    HWY_ALIGN float linear[lanes];
    HWY_ALIGN float product[lanes];
    hn::Store(linear_, floats, linear);
    hn::Store(product_, floats, product);
    for (std::size_t i = 0; i < lanes; ++i) total_ += double{linear[i]} + std::log(product[i]);
    linear_ = hn::Zero(floats);
    product_ = hn::Set(floats, 1);
    factors_ = 0;
    return total_;
  }

 private:
  Vector linear_;
  Vector product_;
  int factors_ = 0;
  double total_ = 0;
};

/// exp(-|z|), within 4e-6 of it relatively. It stops at 2^-60, so that no step is ever subnormal.
HWY_INLINE Vector exp_minus_abs(Vector z) {
  const hn::RebindToSigned<Floats> ints;
  const Vector power =
      hn::Max(hn::Mul(hn::Abs(z), hn::Set(floats, -1.44269504F)), hn::Set(floats, -60));
  // Adding 1.5 * 2^23 rounds to a whole number, and leaves that in the low bits.
  const Vector rounder = hn::Set(floats, 0x1.8p23F);
  const Vector whole = hn::Add(power, rounder);
  const Vector part = hn::Sub(power, hn::Sub(whole, rounder));
  // Taylor's series for 2^part, in two halves that do not wait for each other.
  const auto line = [&](float slope, float offset) HWY_ATTR {
    return hn::MulAdd(part, hn::Set(floats, slope), hn::Set(floats, offset));
  };
  const Vector square = hn::Mul(part, part);
  const Vector high =
      hn::MulAdd(line(1.33335581e-3F, 9.61812911e-3F), square, line(5.55041087e-2F, 0.240226507F));
  const Vector series = hn::MulAdd(high, square, line(0.693147181F, 1));
  return hn::BitCast(
      floats, hn::Add(hn::BitCast(ints, series), hn::ShiftLeft<23>(hn::BitCast(ints, whole))));
}

/// Folds two vectors of partial sums into one. Each `Group` lanes of `a` and of `b` belong to
/// different sums; in the result twice as many do, those of `a` first.
template <std::size_t Group, class V>
HWY_INLINE V fold_pair(V a, V b) {
#if HWY_TARGET == HWY_SCALAR
  return hn::Add(a, b);  // never reached: one lane needs no folding
#else
  const hn::DFromV<V> d;
  if constexpr (Group == 1) {
    return hn::Add(hn::InterleaveLower(d, a, b), hn::InterleaveUpper(d, a, b));
  } else if constexpr (Group == 2) {
    const hn::Repartition<std::uint64_t, decltype(d)> wide;
    const auto x = hn::BitCast(wide, a);
    const auto y = hn::BitCast(wide, b);
    return hn::Add(hn::BitCast(d, hn::InterleaveLower(wide, x, y)),
                   hn::BitCast(d, hn::InterleaveUpper(wide, x, y)));
  } else if constexpr (2 * Group == lanes) {
    return hn::Add(hn::ConcatUpperLower(d, b, a), hn::ConcatLowerUpper(d, b, a));
  } else {
    return hn::Add(hn::OddEvenBlocks(b, a), hn::SwapAdjacentBlocks(hn::OddEvenBlocks(a, b)));
  }
#endif
}

/// Leaves the sum of the lanes of `sums[i]` in lane i % lanes of `sums[i / lanes]`.
template <std::size_t Count, std::size_t Group = 1>
HWY_INLINE void reduce_together(Vector* sums) {
  if constexpr (Group < lanes) {
    W2V_UNROLL for (std::size_t i = 0; i < Count; i += 2) {
      sums[i / 2] = fold_pair<Group>(sums[i], sums[std::min(i + 1, Count - 1)]);
    }
    reduce_together<(Count + 1) / 2, 2 * Group>(sums);
  }
}

/// Writes g for `Rows` contexts, from `first` on, at `steps[context * Targets + target]`, and may
/// write up to a vector past that.
template <std::size_t Rows, std::size_t Targets>
HWY_INLINE void score(const Tile& tile, std::size_t first, float* steps, LossTerms& loss) {
  constexpr std::size_t count = Rows * Targets;
  Vector sums[count];
  W2V_UNROLL for (std::size_t i = 0; i < count; ++i) sums[i] = hn::Zero(floats);
  std::size_t d = 0;
  do {
    Vector x[Rows];
    W2V_UNROLL for (std::size_t c = 0; c < Rows; ++c) {
      x[c] = hn::Load(floats, tile.contexts[first + c] + d);
    }
    W2V_UNROLL for (std::size_t t = 0; t < Targets; ++t) {
      const Vector y = in_register(hn::Load(floats, tile.targets->row[t] + d));
      W2V_UNROLL for (std::size_t c = 0; c < Rows; ++c) {
        sums[c * Targets + t] = hn::MulAdd(x[c], y, sums[c * Targets + t]);
      }
    }
  } while ((d += lanes) < tile.width);
  reduce_together<count>(sums);

  static constexpr struct LaneRoles {
    HWY_ALIGN float is_first[line_floats] = {};
    constexpr LaneRoles() {
      for (std::size_t c = 0; c < Rows; ++c) is_first[c * Targets] = 1;
    }
  } roles;
  const Vector one = hn::Set(floats, 1);
  W2V_UNROLL for (std::size_t i = 0; i < count; i += lanes) {
    const Vector label = hn::MulSub(hn::Load(floats, roles.is_first + i),
                                    hn::Set(floats, tile.targets->first_label + 1), one);
    const Vector z = hn::Mul(label, sums[i / lanes]);
    const auto used = hn::FirstN(floats, std::min(lanes, count - i));
    const Vector tail = hn::IfThenElseZero(used, exp_minus_abs(sums[i / lanes]));
    const Vector divisor = hn::Add(one, tail);
    const auto right = hn::Gt(z, hn::Zero(floats));  // false for NaN, which so reaches the loss
    const Vector rate = hn::Mul(label, hn::Set(floats, tile.learning_rate));
    hn::StoreU(hn::Div(hn::IfThenElse(right, hn::Mul(rate, tail), rate), divisor), floats,
               steps + first * Targets + i);
    loss.add(hn::IfThenElseZero(hn::AndNot(right, used), hn::Neg(z)), divisor);
  }
}

/// Steps `Vectors` vectors of dimensions, from `d` on, of every row in the tile.
template <std::size_t Vectors, std::size_t Targets>
HWY_INLINE void update(const Tile& tile, std::size_t d, const float* steps) {
  float* targets[Targets];
  W2V_UNROLL for (std::size_t t = 0; t < Targets; ++t) targets[t] = tile.targets->row[t];
  Vector y[Targets][Vectors];
  Vector change[Targets][Vectors];
  W2V_UNROLL for (std::size_t v = 0; v < Vectors; ++v) {
    W2V_UNROLL for (std::size_t t = 0; t < Targets; ++t) {
      y[t][v] = hn::Load(floats, targets[t] + d + v * lanes);
      change[t][v] = hn::Zero(floats);
    }
    if ((d + v * lanes) % line_floats == 0) {
      W2V_UNROLL for (const float* row : tile.ahead->row) prefetch_to_l2(row + d + v * lanes);
    }
  }
  std::size_t c = 0;
  do {
    float* row = tile.contexts[c] + d;
    Vector x[Vectors];
    Vector stepped[Vectors];
    W2V_UNROLL for (std::size_t v = 0; v < Vectors; ++v) {
      stepped[v] = x[v] = hn::Load(floats, row + v * lanes);
    }
    W2V_UNROLL for (std::size_t t = 0; t < Targets; ++t) {
      const Vector g = hn::Set(floats, steps[c * Targets + t]);
      W2V_UNROLL for (std::size_t v = 0; v < Vectors; ++v) {
        stepped[v] = hn::MulAdd(g, y[t][v], stepped[v]);
        change[t][v] = hn::MulAdd(g, x[v], change[t][v]);
      }
    }
    W2V_UNROLL for (std::size_t v = 0; v < Vectors; ++v) {
      hn::Store(stepped[v], floats, row + v * lanes);
    }
  } while (++c < tile.context_count);
  // Loaded again, so that a word drawn twice gets both of its changes.
  W2V_UNROLL for (std::size_t t = 0; t < Targets; ++t) {
    W2V_UNROLL for (std::size_t v = 0; v < Vectors; ++v) {
      float* place = targets[t] + d + v * lanes;
      hn::Store(hn::Add(hn::Load(floats, place), change[t][v]), floats, place);
    }
  }
}

template <std::size_t Targets>
HWY_NOINLINE void train_tile(const Tile& HWY_RESTRICT tile, LossTerms& HWY_RESTRICT loss) {
  HWY_ALIGN float steps[tile_contexts * Targets + lanes];
  std::size_t c = 0;
  for (; c + 2 <= tile.context_count; c += 2) score<2, Targets>(tile, c, steps, loss);
  if (c < tile.context_count) score<1, Targets>(tile, c, steps, loss);

  std::size_t d = 0;
  for (; d + update_vectors * lanes <= tile.width; d += update_vectors * lanes) {
    update<update_vectors, Targets>(tile, d, steps);
  }
  if (update_vectors > 1 && d < tile.width) update<1, Targets>(tile, d, steps);
}

/// Takes the step of a tile that has at least one context.
template <std::size_t Most = tile_targets>
HWY_INLINE void train_any_tile(const Tile& tile, LossTerms& loss) {
  if constexpr (Most > 0) {
    tile.targets->count == Most ? train_tile<Most>(tile, loss)
                                : train_any_tile<Most - 1>(tile, loss);
  }
}

}  // namespace w2v::bench::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
