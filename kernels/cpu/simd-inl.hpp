// Vectors, and the functions of them that the training kernel needs.

// Highway includes this file once for each target, so the usual guard would not do.
#if defined(W2V_SIMD_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef W2V_SIMD_INL
#undef W2V_SIMD_INL
#else
#define W2V_SIMD_INL
#endif

#include <hwy/highway.h>

#define W2V_UNROLL _Pragma("GCC unroll 16")
#define W2V_ROLLED _Pragma("GCC unroll 1")

HWY_BEFORE_NAMESPACE();
namespace w2v::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::CappedTag<float, 16>;
using Vector = hn::Vec<Floats>;
constexpr Floats floats;
constexpr hn::RebindToUnsigned<Floats> ids;
constexpr std::size_t lanes = hn::MaxLanes(floats);
constexpr bool has_32_registers = lanes == 16 || HWY_ARCH_ARM_A64;

HWY_INLINE Vector splat(float x) {
  return hn::Set(floats, x);
}

HWY_INLINE float sum_of_lanes(Vector v) {
  return hn::GetLane(hn::SumOfLanes(floats, v));
}

/// Loads a vector and keeps it in a register. GCC would rather load it again for each use.
HWY_INLINE Vector load_once(const float* address) {
  Vector v = hn::Load(floats, address);
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
  asm("" : "+v"(v.raw));
#endif
  return v;
}

/// The polynomial with these coefficients, highest first.
template <class... Rest>
HWY_INLINE Vector horner(Vector x, float highest, Rest... rest) {
  Vector sum = splat(highest);
  ((sum = hn::MulAdd(sum, x, splat(rest))), ...);
  return sum;
}

/// exp(-|z|), within 5e-6 of it relatively. It stops at 2^-40, so that steps are not subnormal.
HWY_INLINE Vector exp_minus_abs(Vector z) {
  const hn::RebindToSigned<Floats> ints;
  const Vector power = hn::Max(hn::Mul(hn::Abs(z), splat(-1.44269504F)), splat(-40));
  // Adding 1.5 * 2^23 rounds to a whole number, and leaves that in the low bits.
  const Vector rounder = splat(0x1.8p23F);
  const Vector whole = hn::Add(power, rounder);
  const Vector part = hn::Sub(power, hn::Sub(whole, rounder));
  const Vector series =
      horner(part, 9.5701019e-3F, 0.055917862F, 0.24024745F, 0.69312181F, 0.99999926F);
  return hn::BitCast(
      floats, hn::Add(hn::BitCast(ints, series), hn::ShiftLeft<23>(hn::BitCast(ints, whole))));
}

/// log(1 + t) for t from 0 to 1, within 1e-5 of it relatively.
HWY_INLINE Vector log_one_plus(Vector t) {
  return hn::Mul(
      t, horner(t, -0.023869149F, 0.10122229F, -0.21004872F, 0.3252067F, -0.49936137F, 0.9999916F));
}

/// Returns weight * sigmoid(z), and adds weight * log(1 + exp(z)) to the loss.
HWY_INLINE Vector pull(Vector z, Vector weight, Vector& loss) {
  const Vector tail = exp_minus_abs(z);
  const auto right = hn::Lt(z, hn::Zero(floats));  // false for NaN, which so reaches the loss
  loss = hn::MulAdd(weight, hn::Add(hn::IfThenZeroElse(right, z), log_one_plus(tail)), loss);
  return hn::Div(hn::IfThenElse(right, hn::Mul(weight, tail), weight), hn::Add(tail, splat(1)));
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

/// The same for `Count` vectors, a power of two.
template <std::size_t Count, std::size_t Group = 1>
HWY_INLINE Vector fold(const Vector* sums) {
  if constexpr (Count == 1) {
    return sums[0];
  } else {
    return fold_pair<Group * Count / 2>(fold<Count / 2, Group>(sums),
                                        fold<Count / 2, Group>(sums + Count / 2));
  }
}

}  // namespace w2v::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
