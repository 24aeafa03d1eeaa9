#pragma once

#include <array>
#include <atomic>
#include <mutex>

#include "backends/cuda/memory_plan.hpp"
#include "backends/cuda/pager.hpp"
#include "backends/cuda/resources.hpp"
#include "kernels/cuda/subwords.hpp"
#include "kernels/cuda/training.hpp"
#include "sgd/concurrency.hpp"
#include "sgd/objective.hpp"
#include "sgd/weights.hpp"

namespace w2v::cuda {

/// All of its work is queued on the stream that it is given.
class DeviceSubwords {
 public:
  DeviceSubwords(const Context& context, const SubwordSteps& steps, const MemoryPlan& memory_plan,
                 Weights& weights);

  /// Before all else. `steps` must last until the stream is waited for.
  void begin(const SubwordSteps& steps, const Stream& stream) const;
  // These copy at most the first `rows` of the words' own rows, and of the n-grams'.
  void upload(std::size_t rows, const Stream& stream) const;
  void download(std::size_t rows, const Stream& stream) const;

  /// Before the training kernel that has these arguments, and after it.
  void compose(const KernelArguments& training, const Stream& stream);
  void share_out(const Stream& stream) const { launch(share_out_, arguments_, stream); }
  /// Every word, into `words`.
  void compose_all(RacyTable words, const Stream& stream) const;

 private:
  static void launch(Function<SubwordArguments> kernel, const SubwordArguments& arguments,
                     const Stream& stream);

  Function<SubwordArguments> compose_stretch_;
  Function<SubwordArguments> compose_words_;
  Function<SubwordArguments> share_out_;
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

/// Batches gather in one of two slots. When it is full it is copied on one stream and trained on
/// another. The host may fill it again as soon as it is copied, so neither side waits for the other
/// unless it is the faster:
///
///     host     fill A | fill B | fill A |    | fill B
///     copies          | A |    | B |     | A |
///     kernels             | A            | B          | A
///
/// Kernels never overlap, so the plan's number of blocks in flight is never exceeded. Make it with
/// its context current. After that any thread may use it, and several may `submit` at once.
class Pipeline {
 public:
  /// The most tiles of panels that a team trains in one kernel. The largest block has 432.
  static constexpr int most_pieces = 2048;

  /// Allocates all of `memory_plan` but the search, and uploads the weights.
  Pipeline(const Context& context, const Objective& objective, Weights& weights,
           const Kernel& kernel, const MemoryPlan& memory_plan, std::span<const Damping> damping,
           unsigned threads = 1, const SubwordSteps* subword_steps = nullptr);

  void submit(BatchView batch);
  LossSum wait();
  /// After `wait`: these copy at most the first `rows` rows of each table. Rows that are
  /// not resident are on the host already.
  void download(std::size_t rows) const;
  void upload(std::size_t rows) const;
  /// After `wait`: makes the input table that of the words' vectors, which with subwords it is not.
  void compose_words() const;
  /// After that: all of its resident rows, into the host's word vectors, or some, one after
  /// another.
  void download_words() const;
  std::vector<float> read_words(std::span<const std::uint32_t> rows) const;
  const float* input_table() const { return input_.data(); }
  /// Whether pinned memory ran out.
  bool is_pageable() const;

 private:
  struct Slot {
    explicit Slot(const MemoryPlan& memory_plan);

    Staged<Token> tokens;
    Staged<Span> spans;
    Event copied;
    Event finished;
    std::uint32_t token_count = 0;
    std::uint32_t span_count = 0;
    std::uint32_t longest_line = 0;
    std::uint32_t longest_span = 0;
    std::atomic<std::uint32_t> writers = 0;  // threads that are still copying tokens into it
    bool in_flight = false;
  };

  void upload_rates(RateTable rates, std::span<const Damping> damping, float Damping::*side,
                    const DeviceArray<RowRate>& device) const;
  /// A batch's spans, for which a slot has made room.
  struct Claim {
    Slot& slot;
    std::uint32_t first_token;
    std::size_t spans;
  };
  Claim claim(BatchView batch, std::span<const Span> spans);
  bool has_room(const Span& span) const;
  void launch();
  void run_kernel(KernelArguments arguments, const Slot& slot);
  void reclaim(std::size_t index);

  const Context& context_;
  Rule rule_;
  Weights& weights_;
  Function<KernelArguments> train_;
  std::uint32_t shared_bytes_;
  MemoryPlan memory_plan_;
  DeviceArray<float> input_;
  DeviceArray<float> output_;
  DeviceArray<AliasEntry> negatives_;
  DeviceArray<RowRate> input_rates_;
  DeviceArray<RowRate> output_rates_;
  DeviceArray<float> scratch_;
  DeviceArray<LossSum> losses_;
  std::vector<LossSum> host_losses_;
  std::array<Slot, 2> slots_;
  std::mutex claiming_;
  std::exception_ptr failure_;  // once a launch has failed, the state is unknown
  std::size_t filling_ = 0;
  std::optional<Pager> pager_;
  std::optional<DeviceSubwords> subwords_;  // with them, `input_` has the composed words
  Stream copies_;
  Stream kernels_;
};

}  // namespace w2v::cuda
