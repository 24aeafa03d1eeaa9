#include "train/preflight.hpp"

#include <fmt/format.h>

#include "backends/cuda/cards.hpp"
#include "base/os/atomic_file.hpp"
#include "model/model_data.hpp"
#include "train/checkpointer.hpp"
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
  if (!options.init.empty()) inputs.push_back(options.init);
  for (const fs::path& path : files_written(options.output)) check_output(path, inputs);
  check_output(checkpoint_path(options), inputs);
}

Preflight from_checkpoint(Options options, const Options& reading, Observer& observer) {
  const std::string name = checkpoint_path(options).string();
  if (!options.resume) {
    throw Error(fmt::format(
        "{} holds an unfinished run; go on with --resume, or start afresh with --force", name));
  }
  const Model model = Model::load(name, {.format = Format::w2v}, observer);
  if (!options.init.empty() && options.dim == Options{}.dim) options.dim = model.dim();
  if (const auto changed = first_difference(model, job_identity(reading, options))) {
    throw Error(
        fmt::format("cannot resume: --{} is '{}', but {} was made with '{}'; use that, or "
                    "start afresh with --force",
                    changed->first, changed->second, name, recorded(model, changed->first)));
  }
  return {.options = options, .checkpoint = model};
}

Preflight from_init(Options options, Observer& observer) {
  const std::string name = options.init.string();
  const Model model = Model::load(options.init, {}, observer);
  if (model.dim() != options.dim) {
    if (options.dim != Options{}.dim) {
      throw UsageError(fmt::format("--dim is {}, but {} has dim {}; leave --dim out", options.dim,
                                   name, model.dim()));
    }
    set_option(options, "dim", std::to_string(model.dim()));
    observer.message(Level::info, fmt::format("Using dim {}, as in {}", model.dim(), name));
  }
  if (model.output_vectors().rows == 0) {
    observer.message(Level::warning,
                     name +
                         " holds word vectors only, with no output table or counts. The output "
                         "table starts from zero, so the vectors will move more than they would "
                         "from a .w2v file");
  }
  return {.options = options, .init = model};
}

}  // namespace

Preflight preflight(const Options& options, const Options& reading, std::vector<fs::path> sources,
                    Observer& observer) {
  check_paths(options, std::move(sources));
  Preflight run{options};
  if (!options.output.empty() && !options.force && fs::exists(checkpoint_path(options))) {
    run = from_checkpoint(options, reading, observer);
  } else if (!options.init.empty()) {
    run = from_init(options, observer);
  }
  if (options.device.starts_with("cuda")) check_cuda_device(run.options);
  return run;
}

}  // namespace w2v
