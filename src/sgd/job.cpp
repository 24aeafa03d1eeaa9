#include "sgd/job.hpp"

#include <algorithm>

#include "sgd/batch.hpp"

namespace w2v {

Job::Job(std::span<const std::uint64_t> counts, const Options& options,
         std::optional<double> contexts, unsigned rank_count)
    : subsampling(counts, options.sample),
      objective(counts, subsampling, options,
                contexts.value_or(Objective::contexts_in_prose(options))),
      epochs(options.epochs),
      learning_rate(options.lr),
      ranks(rank_count) {}

Job::Job(const CorpusData& corpus, const Options& options, unsigned rank_count)
    : Job(corpus.counts, options, measure_contexts(corpus, options), rank_count) {}

std::uint64_t Job::steps_within(double seconds, std::uint64_t most) const {
  constexpr double slow_core = 1e10;  // operations a second
  const double steps = seconds * slow_core / (objective.operations() * max_span_tokens);
  return static_cast<std::uint64_t>(std::clamp<double>(steps, 1, most));
}

std::optional<double> measure_contexts(const CorpusData& corpus, const Options& options) {
  constexpr std::uint64_t sampled_blocks = 256;
  const Subsampling subsampling(corpus.counts, options.sample);
  const Schedule schedule(corpus.encoded->blocks(), options);
  BatchBuilder builder(*corpus.encoded, subsampling, schedule);
  const BatchView batch = builder.build(0, std::min(schedule.steps_per_epoch(), sampled_blocks));
  double tokens = 0;
  double contexts = 0;
  for (const Span& span : std::span(batch.spans, batch.span_count)) {
    tokens += span.length;
    for (const Token& token : std::span(batch.tokens + span.begin, span.length)) {
      if (token.before == 0) contexts += Objective::contexts_in_line(options, token.after + 1);
    }
  }
  return contexts > 0 ? std::optional(contexts / tokens) : std::nullopt;
}

}  // namespace w2v
