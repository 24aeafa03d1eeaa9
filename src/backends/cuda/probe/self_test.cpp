#include "backends/cuda/probe/self_test.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <numeric>

#include "backends/cuda/run/pipeline.hpp"
#include "base/quoting.hpp"
#include "kernels/cpu/skipgram.hpp"
#include "sgd/batch.hpp"

namespace w2v::cuda {
namespace {

constexpr std::uint32_t test_words = 48;

/// Rows of about unit length, so that steps are far larger than the tolerance.
Weights test_weights(const TableShapes& shapes) {
  Weights weights(shapes);
  RandomSequence random(0, 0, w2v::Stream::weights);
  const float scale = 0x1p-30F / std::sqrt(static_cast<float>(shapes.dim));
  for (std::size_t r = 0; r < test_words; ++r) {
    for (Table* table : {&weights.input, &weights.output}) {
      for (float& x : table->row(r)) x = scale * static_cast<std::int32_t>(random.next());
    }
  }
  return weights;
}

/// Two blocks and a half, with a line's end and a word that repeats.
Batch test_batch() {
  std::vector<std::uint32_t> words(40);
  std::iota(words.begin(), words.end(), 0);
  words[7] = words[4];
  Batch batch;
  batch.begin_span(0, 0.05F);
  batch.add_line(std::span(words).first(29));
  batch.add_line(std::span(words).subspan(29));
  return batch;
}

/// How the kernel differs from the CPU's, or nothing if it does not.
std::string difference(const Rule& rule, const Kernel& kernel) {
  const Objective objective(rule, test_words);
  const Batch batch = test_batch();
  Weights device = test_weights(objective.shapes());
  Pipeline pipeline(objective, device, kernel, {{test_words, rule}}, {});
  pipeline.submit(batch.view());
  const LossSum device_loss = pipeline.wait();
  pipeline.download(test_words);

  Weights host = test_weights(objective.shapes());
  const LossSum host_loss =
      cpu::Kernel({rule, {host.input.racy()}, {host.output.racy()}, objective.negatives()})
          .train(batch.view());

  // A few roundings of the operands, or what the two sides' exponentials may differ by.
  const double tolerance = std::max(std::ldexp(8, -static_cast<int>(kernel.precision())), 1e-4);
  std::string found;
  const auto compare = [&](const char* what, double on_device, double on_host, double size) {
    if (!found.empty() || std::abs(on_device - on_host) <= tolerance * size) return;  // NaN is not
    found = fmt::format("{} is {:.6g} on the GPU and {:.6g} on the CPU", what, on_device, on_host);
  };
  compare("the number of pairs", device_loss.pairs, host_loss.pairs, host_loss.pairs);
  compare("the loss", device_loss.loss, host_loss.loss, host_loss.loss);
  const double size = 2 * host.largest_norm() / std::sqrt(rule.dim);
  for (std::size_t i = 0; i < host.input.floats().size(); ++i) {
    compare("an input weight", device.input.floats()[i], host.input.floats()[i], size);
    compare("an output weight", device.output.floats()[i], host.output.floats()[i], size);
  }
  return found;
}

Path wanted_path(const Kernel& plain) {
  const char* const setting = std::getenv("W2V_GPU_KERNEL");
  const std::string_view name = setting != nullptr ? setting : "";
  if (name == "plain") return Path::plain;
  if (!name.empty() && name != "auto") {
    throw UsageError("W2V_GPU_KERNEL must be auto or plain, not " + in_quotes(name));
  }
  // Not the card's own architecture: it may be running code that was compiled for an older one.
  cudaFuncAttributes attributes{};
  W2V_CUDA(cudaFuncGetAttributes(&attributes, reinterpret_cast<const void*>(plain.function)));
  return fastest_path(attributes.ptxVersion);
}

}  // namespace

TestedKernel self_test(const Rule& rule) {
  TestedKernel plain{kernel_for(rule, Path::plain), rule.dim};
  if (const Path path = wanted_path(plain.kernel); path != Path::plain) {
    const Kernel fast = kernel_for(rule, path);
    std::string fault;
    try {
      fault = difference(rule, fast);
    } catch (const DeviceFault& error) {
      throw DeviceFault(fmt::format(
          "{} in the self-test of the tensor-core kernel; W2V_GPU_KERNEL=plain tries the other",
          error.what()));
    }
    if (fault.empty()) return {fast, rule.dim};
    plain.warning = "the tensor-core kernel failed the self-test, so the plain one runs: " + fault;
  }
  if (const std::string fault = difference(rule, plain.kernel); !fault.empty()) {
    throw DeviceError(fmt::format(
        "it failed the self-test: {}; suspect overclocking, the driver or the card itself", fault));
  }
  return plain;
}

}  // namespace w2v::cuda
