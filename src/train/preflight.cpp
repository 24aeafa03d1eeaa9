#include "train/preflight.hpp"

#include <fmt/format.h>

#include "backends/cuda/cards.hpp"
#include "base/option_table.hpp"
#include "base/os/atomic_file.hpp"
#include "model/formats/names.hpp"
#include "train/metadata.hpp"

namespace w2v {
namespace {

namespace fs = std::filesystem;

void check_paths(const Options& options, std::vector<fs::path> inputs) {
  for (const fs::path& file : options.eval) InputFile{file};
  if (options.output.empty()) {
    if (options.resume) throw UsageError("--resume needs the run's output path (-o)");
    return;
  }
  inputs.insert(inputs.end(), options.eval.begin(), options.eval.end());
  // The output may replace the model that it goes on from. It does so only when it is whole.
  for (const fs::path& path : files_written(options.output)) check_output(path, inputs);
  if (!options.init.empty()) inputs.push_back(options.init);
  check_output(checkpoint_path(options), inputs);
}

/// NAME.npy and NAME.safetensors share NAME.words.txt, so writing one could spoil the other.
void check_parent_words(const Model& parent, const Options& options) {
  const auto list = word_list_path(options.init, parent.format().value());
  std::error_code ignored;
  if (!list || options.output.empty() || fs::equivalent(options.init, options.output, ignored))
    return;
  for (const fs::path& path : files_written(options.output)) check_output(path, {&*list, 1});
}

void check_same_job(const Model& checkpoint, const Options& reading, const Options& options) {
  const auto changed = first_difference(checkpoint, job_identity(reading, options));
  if (!changed) return;
  throw Error(
      fmt::format("cannot resume: --{} is '{}', but {} was made with '{}'; use that, or "
                  "start afresh with --force",
                  changed->first, changed->second, checkpoint_path(options).string(),
                  recorded(checkpoint, changed->first)));
}

}  // namespace

Preflight preflight(const Options& options, const Options* reading, std::vector<fs::path> sources,
                    Observer& observer) {
  validate(options);
  check_paths(options, std::move(sources));
  Preflight run;
  if (!options.output.empty()) {
    for (const fs::path& path : files_written(options.output)) run.locks.emplace_back(path);
  }
  run.parent = Parent::of_run(options, observer);
  run.options = with_defaults_for(format_of(reading != nullptr ? *reading : options),
                                  inherited(options, run.parent.get(), observer));
  if (run.resumes()) {
    check_same_job(run.parent->model(), reading != nullptr ? *reading : run.options, run.options);
  } else if (run.parent && run.options.loss == Loss::hierarchical_softmax) {
    check_parent_words(run.parent->model(), options);
    observer.message(
        Level::info,
        "The tree of --loss hs is made from the new text, and its nodes start from zero");
  } else if (run.parent && run.parent->model().output_vectors().rows == 0) {
    check_parent_words(run.parent->model(), options);
    observer.message(Level::warning,
                     options.init.string() +
                         " holds word vectors only, with no output table or counts. The output "
                         "table starts from zero, so the vectors will move more than they would "
                         "from a .w2v file");
  }
  if (options.device.starts_with("cuda")) check_cuda_device(run.options);
  return run;
}

}  // namespace w2v
