#include "bench/lockstep.hpp"

#include <algorithm>

#include "backends/cpu/cpu_backend.hpp"
#include "backends/cuda/memory/memory_plan.hpp"
#include "base/os/threads.hpp"
#include "kernels/cuda/skipgram.hpp"
#include "sgd/concurrency.hpp"
#include "sgd/run_steps.hpp"
#include "train/warm_start.hpp"

namespace w2v::bench {
namespace {

/// A warp's copy of a table row, and how it arrived.
struct Copy {
  float* value;
  float* original;
  float* home = nullptr;
  float scale = 1;
};

struct Warp {
  std::uint32_t token = 0;  // the centre, among the launch's tokens
  std::uint32_t end = 0;
  const Span* span = nullptr;
  std::uint32_t held_begin = 0;  // the tokens whose input rows it holds
  std::uint32_t held_end = 0;
  std::vector<Copy> ring;
  std::vector<Copy> targets;
  std::size_t targets_held = 0;
  std::vector<std::uint32_t> drawn;  // the radius, then the negatives
};

class LockstepBackend final : public Backend {
 public:
  LockstepBackend(const Job& job, Weights& weights, std::uint32_t windows, bool damped)
      : job_(job),
        weights_(weights),
        keeps_contexts_(cuda::fits_fast_kernel(job.objective.rule())),
        stride_(row_stride(job.objective.rule().dim)),
        damping_(hot_row_damping(job.objective, damped ? windows : 1)),
        plan_(cuda::plan_memory(
                  {job.objective.shapes().output_rows, job.objective.rule().dim, windows},
                  {~0ULL, ~0ULL})
                  .value()),
        warps_(windows) {
    damping_.resize(job.objective.shapes().output_rows, {1, 1});
    const std::size_t ring_rows = 2 * std::max(job.objective.rule().window, 5U) + 2;
    copies_ = Buffer<float>(windows * (ring_rows + job.objective.rule().targets()) * 2 * stride_);
    float* next = copies_.data();
    const auto carve = [&](std::vector<Copy>& rows, std::size_t count) {
      for (; rows.size() < count; next += 2 * stride_) rows.push_back({next, next + stride_});
    };
    for (Warp& warp : warps_) {
      carve(warp.ring, ring_rows);
      carve(warp.targets, job.objective.rule().targets());
    }
  }

  std::string name() const override { return "lockstep"; }
  std::string description() const override { return name(); }
  std::vector<std::vector<Match>> nearest(std::span<const std::uint32_t> rows,
                                          std::size_t k) override {
    return nearest_on_host(weights_.input.view(), rows, k, 1);
  }

  void submit(unsigned /*worker*/, BatchView batch) override {
    for (Span span : std::span(batch.spans, batch.span_count)) {
      if (spans_.size() == plan_.launch_spans() ||
          tokens_.size() + span.length > plan_.launch_tokens) {
        launch();
      }
      const std::uint32_t* first = batch.tokens + std::exchange(span.begin, tokens_.size());
      tokens_.insert(tokens_.end(), first, first + span.length);
      spans_.push_back(span);
    }
  }

  LossSum wait() override {
    launch();
    return std::exchange(loss_, {});
  }

 private:
  void launch() {
    const Span* span = spans_.data();
    for (std::uint32_t w = 0; w < warps_.size(); ++w) {
      Warp& warp = warps_[w];
      warp.token = cuda::share_begin(w, warps_.size(), tokens_.size());
      warp.end = cuda::share_begin(w + 1, warps_.size(), tokens_.size());
      while (warp.token < warp.end && span->begin + span->length <= warp.token) ++span;
      warp.span = span;
    }
    const auto busy = [](const Warp& warp) { return warp.token < warp.end; };
    while (std::any_of(warps_.begin(), warps_.end(), busy)) {
      for (Warp& warp : warps_) {
        if (busy(warp)) draw(warp);
      }
      for (std::size_t w = 0; w < warps_.size(); ++w) {
        if (w + 2 < warps_.size() && busy(warps_[w + 2])) prefetch(warps_[w + 2]);
        if (busy(warps_[w])) read_and_train(warps_[w]);
      }
      for (Warp& warp : warps_) {
        if (busy(warp)) write_back(warp);
      }
    }
    tokens_.clear();
    spans_.clear();
  }

  void take(Copy& copy, float* home, float scale) const {
    copy.home = home;
    copy.scale = scale;
    std::copy_n(home, stride_, copy.value);
    std::copy_n(home, stride_, copy.original);
  }

  void give_back(const Copy& copy) const {
    add_change(copy.home, copy.scale, copy.value, copy.original, stride_);
  }

  void draw(Warp& warp) const {
    const Rule& rule = job_.objective.rule();
    const std::uint64_t position = warp.span->position + (warp.token - warp.span->begin);
    Bits128 bits = philox(rule.seed, position, 0, Stream::window);
    warp.drawn.resize(rule.targets());
    warp.drawn[0] = rule.radius(bits.word[0]);
    for (std::uint32_t k = 1; k < rule.targets(); ++k) {
      if (k % 4 == 0) bits = philox(rule.seed, position, k / 4, Stream::window);
      warp.drawn[k] = negative_word(job_.objective.negatives(), bits.word[k % 4]);
    }
  }

  void prefetch(const Warp& warp) const {
    const auto fetch = [&](Table& table, std::uint32_t word) {
      __builtin_prefetch(&damping_[word]);
      for (std::size_t d = 0; d < stride_; d += 16) __builtin_prefetch(table.racy().row(word) + d);
    };
    fetch(weights_.input, tokens_[std::min<std::size_t>(warp.token + 6, tokens_.size() - 1)]);
    fetch(weights_.output, tokens_[warp.token]);
    for (const std::uint32_t word : std::span(warp.drawn).subspan(1)) fetch(weights_.output, word);
  }

  void read_and_train(Warp& warp) {
    const Rule& rule = job_.objective.rule();
    const Span& span = *warp.span;
    const std::uint32_t centre = warp.token - span.begin;
    const std::uint32_t radius = warp.drawn[0];

    // The fast kernel holds rows from 6 ahead to 5 behind; the general one, only for the window.
    if (warp.held_begin == warp.held_end) {
      warp.held_begin = warp.held_end = warp.token - std::min(centre, keeps_contexts_ ? 5 : radius);
    }
    const std::uint32_t needed =
        span.begin + std::min(span.length, centre + (keeps_contexts_ ? 6 : radius) + 1);
    for (; warp.held_end < needed; ++warp.held_end) {
      const std::uint32_t word = tokens_[warp.held_end];
      take(warp.ring[warp.held_end % warp.ring.size()], weights_.input.racy().row(word),
           damping_[word].input);
    }

    const Contexts window(centre, radius, span.length);
    contexts_.clear();
    for (std::uint32_t c = 0; c < window.size(); ++c) {
      contexts_.push_back(warp.ring[(span.begin + window[c]) % warp.ring.size()].value);
    }
    loss_.pairs += window.size();
    warp.targets_held = 0;
    for (std::uint32_t k = 0; k < rule.targets(); k += tile_targets) train_targets(warp, k);
  }

  void train_targets(Warp& warp, std::uint32_t first) {
    const std::uint32_t centre_word = tokens_[warp.token];
    targets_.clear();
    for (std::uint32_t k = first;
         k < std::min(first + tile_targets, job_.objective.rule().targets()); ++k) {
      const std::uint32_t word = k == 0 ? centre_word : warp.drawn[k];
      if (k > 0 && word == centre_word) continue;
      Copy& copy = warp.targets[warp.targets_held++];
      take(copy, weights_.output.racy().row(word), damping_[word].output);
      targets_.push_back(copy.value);
    }
    for (std::size_t c = 0; c < contexts_.size(); c += tile_contexts) {
      const auto count = std::min<std::size_t>(tile_contexts, contexts_.size() - c);
      loss_.loss += step_private_tile(std::span(contexts_).subspan(c, count), targets_, first == 0,
                                      job_.objective.rule().dim, warp.span->learning_rate);
    }
  }

  void write_back(Warp& warp) {
    for (std::size_t t = 0; t < warp.targets_held; ++t) give_back(warp.targets[t]);
    const bool span_ends = ++warp.token == warp.span->begin + warp.span->length;
    const bool keeps = keeps_contexts_ && !span_ends && warp.token < warp.end;
    for (; warp.held_begin < warp.held_end && !(keeps && warp.held_begin + 5 >= warp.token);
         ++warp.held_begin) {
      give_back(warp.ring[warp.held_begin % warp.ring.size()]);
    }
    if (span_ends) ++warp.span;
  }

  const Job& job_;
  Weights& weights_;
  bool keeps_contexts_;
  std::size_t stride_;
  std::vector<Damping> damping_;
  cuda::MemoryPlan plan_;
  std::vector<Warp> warps_;
  Buffer<float> copies_;
  std::vector<std::uint32_t> tokens_;
  std::vector<Span> spans_;
  LossSum loss_;
  // Of the window in hand.
  std::vector<float*> contexts_;
  std::vector<float*> targets_;
};

}  // namespace

LockstepResult train_in_lockstep(const Corpus& corpus, const Options& options,
                                 Concurrency concurrency) {
  const Job job(corpus.data(), options);
  const auto weights = std::make_shared<Weights>(job.objective.shapes());
  weights->randomize(options.seed, 1);

  const bool on_cpu = concurrency.card_warps == 0;
  const unsigned threads = on_cpu ? threads_or_default(options.threads) : 1;
  const std::uint32_t windows =
      on_cpu ? threads : windows_in_flight(job.subsampling.kept_tokens, concurrency.card_warps);
  const std::unique_ptr<Backend> backend =
      on_cpu ? make_cpu_backend(job, *weights, threads)
             : std::make_unique<LockstepBackend>(job, *weights, windows, concurrency.damped);

  const std::uint64_t blocks = corpus.data().encoded->blocks();
  const Schedule schedule(blocks, options);
  LossSum loss;
  for (std::uint64_t step = 0; step < schedule.steps(); step += blocks) {
    BatchBuilder builder(*corpus.data().encoded, job.subsampling, schedule);
    if (concurrency.in_turns) {
      constexpr std::uint64_t size = BatchBuilder::steps_per_batch;
      for (std::uint64_t done = 0; done < blocks; done += size) {
        backend->submit(done / size % threads,
                        builder.build(step + done, step + std::min(done + size, blocks)));
      }
    } else {
      run_steps(builder, *backend, threads, step, step + blocks,
                [](std::uint64_t) { return true; });
    }
    loss = backend->wait();
  }
  return {WarmStart(corpus).whole(weights, {}), windows, loss.loss / loss.pairs,
          weights->largest_norm()};
}

}  // namespace w2v::bench
