// The subwords of a job on a device. They are all resident.
#pragma once

#include "backends/cuda/memory/memory_plan.hpp"
#include "backends/cuda/run/runtime.hpp"
#include "kernels/cuda/subwords.hpp"
#include "sgd/subword_steps.hpp"

namespace w2v::cuda {

/// All of its work is queued on the stream that it is given.
class DeviceSubwords {
 public:
  DeviceSubwords(const SubwordSteps& steps, const MemoryPlan& plan, Weights& weights);

  /// Before all else. `steps` must last until the stream is waited for.
  void begin(const SubwordSteps& steps, const Stream& stream) const;
  // These copy at most the first `rows` of the words' own rows, and of the n-grams'.
  void upload(std::size_t rows, const Stream& stream) const;
  void download(std::size_t rows, const Stream& stream) const;

  /// Before the training kernel that has these arguments, and after it.
  void compose(const KernelArguments& training, const Stream& stream);
  void share_out(const Stream& stream) { launch(share_out_kernel(), stream); }

 private:
  void launch(SubwordKernel kernel, const Stream& stream);

  Weights& weights_;
  std::uint32_t teams_;
  std::uint32_t stride_;
  DeviceArray<float> own_;
  DeviceArray<float> ngrams_;
  DeviceArray<std::uint64_t> starts_;
  DeviceArray<Subword> subwords_;
  DeviceArray<std::uint32_t> stamps_;
  DeviceArray<std::uint32_t> claims_;
  DeviceArray<float> originals_;
  SubwordArguments arguments_;
};

}  // namespace w2v::cuda
