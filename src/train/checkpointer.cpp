#include "train/checkpointer.hpp"

#include <fmt/format.h>

#include "w2v/error.hpp"

namespace w2v {

std::filesystem::path checkpoint_path(const Options& options) {
  return options.output.string() + ".checkpoint";
}

void Checkpointer::save_checkpoint(const Model& model) {
  model.save(path(), {.format = Format::w2v}, observer_);
  has_checkpoint_ = true;
  since_save_ = {};
  observer_.message(Level::detail, "Saved " + path());
}

void Checkpointer::save_output(const Model& model) const {
  try {
    model.save(options_.output, {}, observer_);
  } catch (const Error& failure) {
    try {
      model.save(path(), {.format = Format::w2v}, observer_);
    } catch (const Error&) {
      throw failure;
    }
    throw Error(fmt::format("{}. The trained model is safe in {}: mend that and add --resume",
                            failure.what(), path()));
  }
  std::error_code error;
  if (!std::filesystem::remove(path(), error) && error) {
    observer_.message(Level::warning, fmt::format("cannot remove {}: {}", path(), error.message()));
  }
}

}  // namespace w2v
