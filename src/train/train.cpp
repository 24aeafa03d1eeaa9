// A run, from its options to its model. Each step has a file of its own in this folder.
#include "w2v/train.hpp"

#include "base/option_table.hpp"
#include "train/trainer.hpp"

namespace w2v {
namespace {

Model train_on(const Corpus& corpus, const Preflight& run, Executor& executor, Observer& observer);

}  // namespace

Model train(const std::vector<std::filesystem::path>& paths, const Options& options,
            Observer& observer) {
  Executor this_process;
  return train(paths, options, this_process, observer);
}

Model train(const std::vector<std::filesystem::path>& paths, const Options& options,
            Executor& executor, Observer& observer) {
  validate(options);
  const CorpusFiles source(paths);
  const Preflight run = preflight(options, options, source.files, observer);
  executor.prepare(run.options);
  const Corpus corpus = executor.share_out(read_corpus(source, options, observer), observer);
  return train_on(corpus, run, executor, observer);
}

Model train(const Corpus& corpus, const Options& options, Observer& observer) {
  validate(options);
  const Preflight run = preflight(options, corpus.data().options, corpus.data().sources, observer);
  Executor this_process;
  this_process.prepare(run.options);
  return train_on(corpus, run, this_process, observer);
}

void check_training(const Options& options) {
  validate(options);
  preflight(options, options, {}, no_observer());
}

namespace {

Model train_on(const Corpus& corpus, const Preflight& run, Executor& executor, Observer& observer) {
  observer.corpus_ready(corpus);
  if (const auto model = finished_output(corpus, run, observer)) {
    observer.message(Level::info, run.options.output.string() + " is already finished");
    return *model;
  }
  Start start = find_start(corpus, run, observer);
  Checkpointer checkpointer(run.options, start.step > 0, observer);
  Model model =
      Trainer(corpus, run.options, std::move(start), checkpointer, executor, observer).run();
  if (checkpointer.enabled()) checkpointer.save_output(model);
  return model;
}

}  // namespace
}  // namespace w2v
