#include "backends/cuda/run/device_subwords.hpp"

#include <algorithm>

namespace w2v::cuda {

DeviceSubwords::DeviceSubwords(const SubwordSteps& steps, const MemoryPlan& plan, Weights& weights)
    : weights_(weights),
      teams_(plan.request.teams),
      stride_(row_stride(plan.request.rule.dim)),
      own_(weights.input.floats().size()),
      ngrams_(weights.ngrams.floats().size()),
      starts_(steps.starts.size()),
      subwords_(steps.subwords.size()),
      stamps_(weights.input.rows()),
      claims_(plan.stretch_slots()),
      originals_(claims_.size() * stride_),
      arguments_{.tables = {{own_.data(), stride_},
                            {ngrams_.data(), stride_},
                            starts_.data(),
                            subwords_.data()},
                 .stamps = stamps_.data(),
                 .claims = claims_.data(),
                 .originals = {originals_.data(), stride_}} {}

void DeviceSubwords::begin(const SubwordSteps& steps, const Stream& stream) const {
  stream.upload(starts_.data(), steps.starts.data(), starts_.size());
  stream.upload(subwords_.data(), steps.subwords.data(), subwords_.size());
  stream.zero(stamps_.data(), stamps_.bytes());
}

void DeviceSubwords::upload(std::size_t rows, const Stream& stream) const {
  stream.upload(own_.data(), weights_.input.floats().data(),
                std::min(rows, weights_.input.rows()) * stride_);
  stream.upload(ngrams_.data(), weights_.ngrams.floats().data(),
                std::min(rows, weights_.ngrams.rows()) * stride_);
}

void DeviceSubwords::download(std::size_t rows, const Stream& stream) const {
  stream.download(weights_.input.floats().data(), own_.data(),
                  std::min(rows, weights_.input.rows()) * stride_);
  stream.download(weights_.ngrams.floats().data(), ngrams_.data(),
                  std::min(rows, weights_.ngrams.rows()) * stride_);
}

void DeviceSubwords::compose(const KernelArguments& training, const Stream& stream) {
  arguments_.words = training.input;
  arguments_.batch = training.batch;
  arguments_.stretch = Stretch::of(training.rule, teams_, training.first_turn, training.end_turn);
  if (++arguments_.stamp == 0) {
    stream.zero(stamps_.data(), stamps_.bytes());
    arguments_.stamp = 1;
  }
  launch(compose_kernel(), stream);
}

void DeviceSubwords::launch(SubwordKernel kernel, const Stream& stream) {
  void* parameters[] = {&arguments_};
  const std::uint32_t blocks = (arguments_.stretch.slots() + subword_warps - 1) / subword_warps;
  W2V_CUDA(
      cudaLaunchKernel(kernel, blocks, subword_warps * warp_lanes, parameters, 0, stream.get()));
}

}  // namespace w2v::cuda
