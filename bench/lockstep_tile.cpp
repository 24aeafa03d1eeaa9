// The window rule's arithmetic, for the lock-step model.
#include "bench/lockstep.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "bench/lockstep_tile.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "bench/tile-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace w2v::bench::HWY_NAMESPACE {

double step_tile(std::span<float* const> contexts, std::span<float* const> targets, bool has_centre,
                 std::uint32_t dim, float learning_rate) {
  TargetRows rows{{}, static_cast<std::uint16_t>(targets.size()), 0, has_centre ? 1.0F : -1.0F};
  std::fill(std::copy(targets.begin(), targets.end(), rows.row), std::end(rows.row), contexts[0]);
  LossTerms loss;
  train_any_tile({contexts.data(), contexts.size(), &rows, &rows, row_stride(dim), learning_rate},
                 loss);
  return loss.total();
}

void add_difference(float* row, float scale, const float* value, const float* original,
                    std::size_t size) {
  for (std::size_t d = 0; d < size; d += lanes) {
    const Vector change = hn::Sub(hn::Load(floats, value + d), hn::Load(floats, original + d));
    hn::Store(hn::MulAdd(hn::Set(floats, scale), change, hn::Load(floats, row + d)), floats,
              row + d);
  }
}

}  // namespace w2v::bench::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace w2v::bench {
HWY_EXPORT(step_tile);
HWY_EXPORT(add_difference);
}  // namespace w2v::bench

void w2v::bench::add_change(float* row, float scale, const float* value, const float* original,
                            std::size_t size) {
  HWY_DYNAMIC_DISPATCH(add_difference)(row, scale, value, original, size);
}

double w2v::bench::step_private_tile(std::span<float* const> contexts,
                                     std::span<float* const> targets, bool has_centre,
                                     std::uint32_t dim, float learning_rate) {
  return HWY_DYNAMIC_DISPATCH(step_tile)(contexts, targets, has_centre, dim, learning_rate);
}
#endif
