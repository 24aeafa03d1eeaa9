#include "backends/cuda/run/pipeline.hpp"

#include <algorithm>

namespace w2v::cuda {
namespace {

/// A card that drives a display kills long kernels, and stutters well before that.
constexpr double launch_seconds = 0.05;
/// Until the speed is known, each warp gets only this many windows.
constexpr std::uint32_t first_windows = 16;

/// The time of a launch of short lines says little about one of long lines, where each window may
/// be hundreds of tiles. So a warp's tiles are bounded too, as if every line were long.
std::uint32_t most_launch_tokens(const Objective& objective, const MemoryPlan& plan) {
  constexpr std::uint64_t most_tiles = 4096;
  const std::uint64_t windows = std::max<std::uint64_t>(most_tiles / objective.most_tiles(), 1);
  return std::min<std::uint64_t>(plan.launch_tokens, windows * plan.request.windows);
}

}  // namespace

Pipeline::Slot::Slot(const MemoryPlan& plan)
    : host_tokens(plan.launch_tokens),
      host_spans(plan.launch_spans()),
      tokens(plan.launch_tokens),
      spans(plan.launch_spans()) {}

Pipeline::Pipeline(const Objective& objective, Weights& weights, const Kernel& kernel,
                   const MemoryPlan& plan, std::span<const Damping> damping, unsigned threads)
    : rule_(objective.rule()),
      weights_(weights),
      kernel_(kernel),
      plan_(plan),
      input_((plan.resident_rows() + 2 * plan.input_area_rows()) * row_stride(rule_.dim)),
      output_((plan.resident_rows() + 2 * plan.output_area_rows()) * row_stride(rule_.dim)),
      negatives_(plan.paging ? 0 : objective.negatives().size),
      damping_(damping.size()),
      losses_(plan.request.windows),
      host_losses_(losses_.size()),
      slots_{Slot(plan), Slot(plan)},
      most_tokens_(most_launch_tokens(objective, plan)),
      token_limit_(std::min(most_tokens_, first_windows * plan.request.windows)) {
  if (const std::uint32_t stride = row_stride(rule_.dim); plan.paging) {
    pager_.emplace(objective, weights, plan, RacyTable{input_.data(), stride},
                   RacyTable{output_.data(), stride}, threads);
  }
  upload(plan.resident_rows());
  kernels_.upload(negatives_.data(), objective.negatives().entries, negatives_.size());
  kernels_.upload(damping_.data(), damping.data(), damping_.size());
  kernels_.zero(losses_.data(), losses_.bytes());
  kernels_.wait();
}

void Pipeline::submit(BatchView batch) {
  for (Span span : std::span(batch.spans, batch.span_count)) {
    if (!has_room(span)) launch();  // a span is never cut, so an empty slot takes any
    Slot& slot = slots_[filling_];
    std::copy_n(batch.tokens + span.begin, span.length, slot.host_tokens.data() + slot.token_count);
    span.begin = slot.token_count;
    slot.host_spans.data()[slot.span_count++] = span;
    slot.token_count += span.length;
    if (pager_) pager_->add(filling_, span, slot.host_tokens.data());
  }
}

bool Pipeline::has_room(const Span& span) const {
  const Slot& slot = slots_[filling_];
  return slot.span_count < plan_.launch_spans() && slot.token_count + span.length <= token_limit_ &&
         (!pager_ || pager_->has_room(filling_, span));
}

/// Queues the work of the slot being filled, and readies the other.
void Pipeline::launch() {
  Slot& slot = slots_[filling_];
  if (slot.token_count == 0) return;
  copies_.upload(slot.tokens.data(), slot.host_tokens.data(), slot.token_count);
  copies_.upload(slot.spans.data(), slot.host_spans.data(), slot.span_count);
  const std::uint32_t* targets =
      pager_ ? pager_->send(filling_, slot.token_count, copies_) : nullptr;
  copies_.record(slot.copied);
  kernels_.follow(slot.copied);
  if (pager_) pager_->carry(filling_, kernels_);

  const std::uint32_t stride = row_stride(rule_.dim);
  KernelArguments arguments{
      .rule = rule_,
      .input = {input_.data(), stride},
      .output = {output_.data(), stride},
      .negatives = {negatives_.data(), static_cast<std::uint32_t>(negatives_.size())},
      .damping = damping_.data(),
      .damped_rows = static_cast<std::uint32_t>(damping_.size()),
      .batch = {slot.tokens.data(), slot.spans.data(), slot.span_count},
      .token_count = slot.token_count,
      .paged_targets = targets,
      .losses = losses_.data()};
  void* parameters[] = {&arguments};
  kernels_.record(slot.started);
  W2V_CUDA(cudaLaunchKernel(kernel_.function, plan_.request.windows, warp_lanes, parameters,
                            kernel_.shared_bytes, kernels_.get()));
  kernels_.record(slot.finished);
  if (pager_) pager_->recall(filling_, slot.finished);
  slot.in_flight = true;

  filling_ ^= 1;
  reclaim(filling_);
}

/// Waits for the slot's kernel, after which both its buffers are free, and learns from its time.
void Pipeline::reclaim(std::size_t index) {
  Slot& slot = slots_[index];
  if (!slot.in_flight) return;
  slot.finished.wait();
  if (pager_) pager_->take_back(index);
  // A short launch is mostly overhead, so it may raise the limit but not lower it.
  const double seconds = std::max(slot.finished.seconds_since(slot.started), 1e-6);
  const double affordable = slot.token_count * launch_seconds / seconds;
  if (seconds > launch_seconds || affordable > token_limit_) {
    token_limit_ = std::clamp<double>(affordable, 1, most_tokens_);
  }
  slot.token_count = slot.span_count = 0;
  slot.in_flight = false;
}

LossSum Pipeline::wait() {
  launch();
  reclaim(filling_ ^ 1);
  kernels_.download(host_losses_.data(), losses_.data(), losses_.size());
  kernels_.zero(losses_.data(), losses_.bytes());
  kernels_.wait();
  LossSum total;
  for (const LossSum& loss : host_losses_) total += loss;
  return total;
}

void Pipeline::download(std::size_t rows) const {
  const std::size_t floats = std::min(rows, plan_.resident_rows()) * row_stride(rule_.dim);
  kernels_.download(weights_.input.floats().data(), input_.data(), floats);
  kernels_.download(weights_.output.floats().data(), output_.data(), floats);
  kernels_.wait();
}

void Pipeline::upload(std::size_t rows) const {
  const std::size_t floats = std::min(rows, plan_.resident_rows()) * row_stride(rule_.dim);
  kernels_.upload(input_.data(), weights_.input.floats().data(), floats);
  kernels_.upload(output_.data(), weights_.output.floats().data(), floats);
  kernels_.wait();
}

}  // namespace w2v::cuda
