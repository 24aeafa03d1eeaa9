#include <hwy/targets.h>

#include <algorithm>
#include <set>

#include "backends/cpu/cpu_backend.hpp"
#include "conformance/trial.hpp"
#include "kernels/cpu/skipgram.hpp"
#include "support/test.hpp"

namespace w2v::test {

TEST_CASE("every SIMD target that this CPU can run matches the reference", "[cpu]") {
  const std::int64_t supported = hwy::SupportedTargets();
  std::set<std::string> tested;
  for (std::int64_t left = supported; left != 0; left &= left - 1) {  // the best is the lowest bit
    hwy::SetSupportedTargetsForTest(left);
    if (!tested.insert(cpu::simd_target()).second) continue;
    std::printf("Testing %s\n", cpu::simd_target());
    for (const Shape& shape : conformance_shapes()) {
      check_conformance(shape, [](const Job& job, Weights& weights) {
        return make_cpu_backend(job, weights, 1);
      });
    }
  }
  hwy::SetSupportedTargetsForTest(0);
#if HWY_ARCH_ARM_A64
  // Every such CPU has NEON, so Highway may build nothing else.
  CHECK(std::ranges::any_of(tested, [](const auto& name) { return name.starts_with("NEON"); }));
#else
  CHECK(tested.size() >= 2);  // the portable one, and at least one that is not
#endif
}

}  // namespace w2v::test
