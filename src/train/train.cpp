// A run, from its options to its model. Each step has a file of its own in this folder.
#include "w2v/train.hpp"

#include "train/host_memory.hpp"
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
  const CorpusFiles source(paths);
  const Preflight run = preflight(options, nullptr, source.files, observer);
  executor.prepare(run.options);
  const Corpus corpus =
      executor.share_out(read_corpus(source, run.options, run.parent.get(), observer), observer);
  return train_on(corpus, run, executor, observer);
}

Model train(const Corpus& corpus, const Options& options, Observer& observer) {
  const Preflight run = preflight(options, &corpus.data().options, corpus.data().sources, observer);
  Executor this_process;
  this_process.prepare(run.options);
  return train_on(corpus, run, this_process, observer);
}

void check_training(const Options& options) {
  preflight(options, nullptr, {}, no_observer());
}

namespace {

Model train_on(const Corpus& corpus, const Preflight& run, Executor& executor, Observer& observer) {
  observer.corpus_ready(corpus);
  if (const auto model = finished_output(corpus, run, observer)) {
    observer.message(Level::info, run.options.output.string() + " is already finished");
    return *model;
  }
  Start start = find_start(corpus, run, observer);
  check_host_memory(start.warm_start, run.options, executor.table_copies(), observer);
  Checkpointer checkpointer(run, start.warm_start, observer);
  Model model =
      Trainer(corpus, run.options, std::move(start), checkpointer, executor, observer).run();
  if (checkpointer.enabled()) checkpointer.save_output(model);
  return model;
}

}  // namespace
}  // namespace w2v
