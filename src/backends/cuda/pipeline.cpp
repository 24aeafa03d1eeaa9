#include "backends/cuda/pipeline.hpp"

#include <algorithm>
#include <bit>

#include "base/matrix.hpp"

namespace w2v::cuda {

DeviceSubwords::DeviceSubwords(const Context& context, const SubwordSteps& steps,
                               const MemoryPlan& memory_plan, Weights& weights)
    : compose_stretch_(kernels::compose_stretch(context)),
      compose_words_(kernels::compose_words(context)),
      share_out_(kernels::share_out(context)),
      weights_(weights),
      teams_(memory_plan.request.teams),
      stride_(row_stride(memory_plan.request.rule.dim)),
      own_(weights.input.floats().size()),
      ngrams_(weights.ngrams.floats().size()),
      starts_(steps.starts.size()),
      subwords_(steps.subwords.size()),
      stamps_(weights.input.rows()),
      claims_(memory_plan.stretch_slots()),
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
  launch(compose_stretch_, arguments_, stream);
}

void DeviceSubwords::compose_all(RacyTable words, const Stream& stream) const {
  launch(compose_words_,
         {.tables = arguments_.tables,
          .words = words,
          .stretch = {.spans = 1, .places = static_cast<std::uint32_t>(stamps_.size())}},
         stream);
}

void DeviceSubwords::launch(Function<SubwordArguments> kernel, const SubwordArguments& arguments,
                            const Stream& stream) {
  stream.launch(kernel, (arguments.stretch.slots() + subword_warps - 1) / subword_warps,
                subword_threads, arguments);
}

Pipeline::Slot::Slot(const MemoryPlan& memory_plan)
    : tokens(memory_plan.launch_tokens()), spans(memory_plan.launch_spans) {}

Pipeline::Pipeline(const Context& context, const Objective& objective, Weights& weights,
                   const Kernel& kernel, const MemoryPlan& memory_plan,
                   std::span<const Damping> damping, unsigned threads,
                   const SubwordSteps* subword_steps)
    : context_(context),
      rule_(objective.rule()),
      weights_(weights),
      train_{context.function(kernel.symbol)},
      shared_bytes_(kernel.shared_bytes),
      memory_plan_(memory_plan),
      input_((memory_plan.resident_rows() + 2 * memory_plan.input_area_rows()) *
             row_stride(rule_.dim)),
      output_((memory_plan.resident_rows() + 2 * memory_plan.output_area_rows()) *
              row_stride(rule_.dim)),
      negatives_(memory_plan.paging ? 0 : objective.negatives().size),
      input_rates_(memory_plan.rate_rows(memory_plan.input_area_rows())),
      output_rates_(memory_plan.rate_rows(memory_plan.output_area_rows())),
      scratch_(memory_plan.scratch_floats()),
      losses_(std::size_t{memory_plan.request.teams} * team_warps),
      host_losses_(losses_.size()),
      slots_{Slot(memory_plan), Slot(memory_plan)} {
  if (const std::uint32_t stride = row_stride(rule_.dim); memory_plan.paging) {
    pager_.emplace(context, objective, weights, memory_plan,
                   DeviceTable{{input_.data(), stride}, input_rates_.data()},
                   DeviceTable{{output_.data(), stride}, output_rates_.data()}, threads);
  }
  if (subword_steps != nullptr)
    subwords_.emplace(context, *subword_steps, memory_plan, weights)
        .begin(*subword_steps, kernels_);
  upload(SIZE_MAX);
  kernels_.upload(negatives_.data(), objective.negatives().entries, negatives_.size());
  upload_rates(objective.rates().input(), damping, &Damping::input, input_rates_);
  upload_rates(objective.rates().output(), damping, &Damping::output, output_rates_);
  kernels_.zero(losses_.data(), losses_.bytes());
  kernels_.wait();
}

void Pipeline::upload_rates(RateTable rates, std::span<const Damping> damping, float Damping::*side,
                            const DeviceArray<RowRate>& device) const {
  std::vector<RowRate> rows(device.size());
  for (std::uint32_t row = 0; row < rows.size(); ++row) {
    rows[row] = rates[row];
    if (row < damping.size()) rows[row].damping = damping[row].*side;
  }
  kernels_.upload(device.data(), rows.data(), rows.size());
  kernels_.wait();
}

bool Pipeline::is_pageable() const {
  return slots_[0].tokens.host.is_pageable() || slots_[1].tokens.host.is_pageable() ||
         (pager_ && pager_->is_pageable());
}

// Room is claimed under the lock, and the tokens are copied outside it.
void Pipeline::submit(BatchView batch) {
  for (std::span rest(batch.spans, batch.span_count); !rest.empty();) {
    const auto [slot, first_token, spans] = claim(batch, rest);
    Token* to = slot.tokens.host.data() + first_token;
    for (const Span& span : rest.first(pager_ ? 0 : spans))
      to = std::copy_n(batch.tokens + span.begin, span.length, to);
    if (--slot.writers == 0) slot.writers.notify_one();
    rest = rest.subspan(spans);
  }
}

Pipeline::Claim Pipeline::claim(BatchView batch, std::span<const Span> spans) {
  const std::lock_guard lock(claiming_);
  if (failure_) std::rethrow_exception(failure_);
  try {
    if (!has_room(spans[0])) launch();  // an empty slot takes any span
  } catch (...) {
    failure_ = std::current_exception();
    throw;
  }
  Slot& slot = slots_[filling_];
  Claim claimed{slot, slot.token_count, 0};
  for (; claimed.spans < spans.size() && has_room(spans[claimed.spans]); ++claimed.spans) {
    Span span = spans[claimed.spans];
    const Token* const tokens = batch.tokens + std::exchange(span.begin, slot.token_count);
    if (pager_) {  // all threads share its map, which rewrites the tokens
      std::copy_n(tokens, span.length, slot.tokens.host.data() + span.begin);
      pager_->add(filling_, span, slot.span_count, slot.tokens.host.data());
    }
    slot.spans.host.data()[slot.span_count++] = span;
    slot.token_count += span.length;
    slot.longest_line = std::max(slot.longest_line, span.longest_line);
    slot.longest_span = std::max(slot.longest_span, span.length);
  }
  ++slot.writers;
  return claimed;
}

bool Pipeline::has_room(const Span& span) const {
  return slots_[filling_].span_count < memory_plan_.launch_spans &&
         (!pager_ || pager_->has_room(filling_, span));
}

/// Queues the work of the slot being filled, and readies the other.
void Pipeline::launch() {
  Slot& slot = slots_[filling_];
  if (slot.span_count == 0) return;
  for (std::uint32_t writers = 0; (writers = slot.writers) > 0;) slot.writers.wait(writers);
  const Current current = context_.enter();
  const std::uint32_t stride = row_stride(rule_.dim);
  KernelArguments arguments{
      .rule = KernelRule(rule_),
      .input = {input_.data(), stride},
      .output = {output_.data(), stride},
      .negatives = {negatives_.data(), static_cast<std::uint32_t>(negatives_.size())},
      .input_rates = {input_rates_.data(), static_cast<std::uint32_t>(input_rates_.size())},
      .output_rates = {output_rates_.data(), static_cast<std::uint32_t>(output_rates_.size())},
      .batch = {slot.tokens.device.data(), slot.spans.device.data(), slot.span_count},
      .positives = slot.tokens.device.data(),
      .scratch = scratch_.data(),
      .losses = losses_.data()};

  copies_.follow(slot.finished);  // its last kernel may still be reading the device's buffers
  copies_.upload(slot.tokens, slot.token_count);
  copies_.upload(slot.spans, slot.span_count);
  if (pager_) pager_->send(filling_, copies_, arguments);
  copies_.record(slot.copied);
  kernels_.follow(slot.copied);
  if (pager_) pager_->carry(filling_, kernels_);
  run_kernel(arguments, slot);
  kernels_.record(slot.finished);
  if (pager_) pager_->recall(filling_, slot.finished);
  slot.in_flight = true;

  filling_ ^= 1;
  reclaim(filling_);
}

// A card that drives a display kills long kernels, and stutters well before that. So a team gets a
// bounded number of pieces at a time, and where blocks are huge even one span takes several
// kernels.
void Pipeline::run_kernel(KernelArguments arguments, const Slot& slot) {
  const Cut cut = cut_of(rule_, slot.longest_line);
  const int bag_panels = 2 * std::min(rule_.bag_window, slot.longest_line) / panel_rows;
  const std::uint32_t teams = memory_plan_.request.teams;
  std::uint32_t turns =
      std::bit_floor<std::uint32_t>(most_pieces / (cut.tiles * (cut.panels + bag_panels)));
  if (subwords_) turns = std::min(turns, Stretch::turns_for(teams));
  const std::uint32_t end = (arguments.batch.span_count + teams - 1) / teams * max_span_blocks;
  while (arguments.end_turn < end) {
    arguments.first_turn = std::exchange(arguments.end_turn, arguments.end_turn + turns);
    if (arguments.first_turn % max_span_blocks >= blocks_in(slot.longest_span)) continue;
    if (subwords_) subwords_->compose(arguments, kernels_);
    kernels_.launch(train_, teams, team_threads, arguments, shared_bytes_);
    if (subwords_) subwords_->share_out(kernels_);
  }
}

/// Waits until the host may fill the slot again.
void Pipeline::reclaim(std::size_t index) {
  Slot& slot = slots_[index];
  if (!slot.in_flight) return;
  slot.copied.wait();
  if (pager_) pager_->take_back(index);
  slot.token_count = slot.span_count = slot.longest_line = slot.longest_span = 0;
  slot.in_flight = false;
}

LossSum Pipeline::wait() {
  const Current current = context_.enter();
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
  const Current current = context_.enter();
  const std::size_t floats = std::min(rows, memory_plan_.resident_rows()) * row_stride(rule_.dim);
  subwords_ ? subwords_->download(rows, kernels_)
            : kernels_.download(weights_.input.floats().data(), input_.data(), floats);
  kernels_.download(weights_.output.floats().data(), output_.data(), floats);
  kernels_.wait();
}

void Pipeline::compose_words() const {
  if (!subwords_) return;
  const Current current = context_.enter();
  subwords_->compose_all({input_.data(), row_stride(rule_.dim)}, kernels_);
  kernels_.wait();
}

void Pipeline::download_words() const {
  const Current current = context_.enter();
  kernels_.download((subwords_ ? weights_.composed : weights_.input).floats().data(), input_.data(),
                    memory_plan_.resident_rows() * row_stride(rule_.dim));
  kernels_.wait();
}

std::vector<float> Pipeline::read_words(std::span<const std::uint32_t> rows) const {
  const Current current = context_.enter();
  const RacyTable device{input_.data(), row_stride(rule_.dim)};
  Table& host = subwords_ ? weights_.composed : weights_.input;
  for (const std::uint32_t r : rows)
    kernels_.download(host.row(r).data(), device.row(r), rule_.dim);
  kernels_.wait();
  return gather_rows(host.view(), rows);
}

void Pipeline::upload(std::size_t rows) const {
  const Current current = context_.enter();
  const std::size_t floats = std::min(rows, memory_plan_.resident_rows()) * row_stride(rule_.dim);
  subwords_ ? subwords_->upload(rows, kernels_)
            : kernels_.upload(input_.data(), weights_.input.floats().data(), floats);
  kernels_.upload(output_.data(), weights_.output.floats().data(), floats);
  kernels_.wait();
}

}  // namespace w2v::cuda
