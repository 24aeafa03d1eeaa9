// Saves a run's work: checkpoints on the way, and the model at the end.
#pragma once

#include <filesystem>

#include "base/stopwatch.hpp"
#include "w2v/model.hpp"
#include "w2v/options.hpp"

namespace w2v {

std::filesystem::path checkpoint_path(const Options& options);

/// With no output in the options, it is not `enabled`, and nothing is ever due.
class Checkpointer {
 public:
  Checkpointer(const Options& options, bool resumed, Observer& observer)
      : options_(options), observer_(observer), has_checkpoint_(resumed) {}

  bool enabled() const { return !options_.output.empty(); }
  bool due() const { return enabled() && since_save_.seconds() >= options_.checkpoint_every; }
  bool has_checkpoint() const { return has_checkpoint_; }
  std::string path() const { return checkpoint_path(options_).string(); }

  void save_checkpoint(const Model& model);
  /// Writes the output, and only then removes the checkpoint. If the output cannot be written, a
  /// checkpoint may still keep the work, and the error says so.
  void save_output(const Model& model) const;

 private:
  const Options& options_;
  Observer& observer_;
  bool has_checkpoint_;
  Stopwatch since_save_;
};

}  // namespace w2v
