#include "train/start.hpp"

#include <fmt/format.h>

#include "base/units.hpp"
#include "corpus/corpus_data.hpp"
#include "train/checkpointer.hpp"
#include "w2v/error.hpp"

namespace w2v {
namespace {

Start resume_from(const Model& checkpoint, const Corpus& corpus, const Options& options) {
  const auto step = parse_count(recorded(checkpoint, "blocks-done"));
  if (first_difference(checkpoint, job_identity(corpus, options)) || !step ||
      *step > corpus.data().encoded->blocks() * options.epochs) {
    throw Error(fmt::format(
        "cannot resume: the corpus ({} tokens) is not the text that {} was made from ({}, {} "
        "tokens); use that, or start afresh with --force",
        corpus.tokens(), checkpoint_path(options).string(), recorded(checkpoint, "corpus"),
        recorded(checkpoint, "corpus-tokens")));
  }
  return {WarmStart(corpus, checkpoint, WarmStart::Parent::checkpoint),
          job_metadata(corpus, options, recorded(checkpoint, "history")), *step};
}

}  // namespace

std::optional<Model> finished_output(const Corpus& corpus, const Preflight& run,
                                     Observer& observer) {
  const std::filesystem::path& output = run.options.output;
  if (!run.options.resume || run.checkpoint) return std::nullopt;
  if (output.extension() != ".w2v" || !std::filesystem::exists(output)) return std::nullopt;
  try {
    Model model = Model::load(output);
    if (!first_difference(model, job_identity(corpus, run.options)) &&
        recorded(model, "blocks-done") == recorded(model, "blocks-total")) {
      return model;
    }
  } catch (const Error& error) {
    observer.message(Level::warning, fmt::format("{}; training it again", error.what()));
  }
  return std::nullopt;
}

Start find_start(const Corpus& corpus, const Preflight& run, Observer& observer) {
  if (run.checkpoint) return resume_from(*run.checkpoint, corpus, run.options);
  if (!run.init) return {WarmStart(corpus), job_metadata(corpus, run.options, "")};

  Start start{WarmStart(corpus, *run.init, WarmStart::Parent::init),
              job_metadata(corpus, run.options, history_after(*run.init))};
  observer.message(
      Level::info,
      fmt::format("Starting from the {} words of {}, and adding {}", format_count(run.init->size()),
                  run.options.init.string(), format_count(start.warm_start.new_words())));
  return start;
}

}  // namespace w2v
