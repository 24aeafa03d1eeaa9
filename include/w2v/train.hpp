// Training.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "w2v/corpus.hpp"
#include "w2v/model.hpp"
#include "w2v/observer.hpp"
#include "w2v/options.hpp"

namespace w2v {

/// The state of training: one comes before it, then as `report_every` says and with checkpoints.
struct Report {
  struct Watched {
    std::string word;
    std::vector<Neighbour> nearest;
  };

  double epoch = 0;         ///< Epochs done; fractional inside one.
  std::uint64_t words = 0;  ///< Corpus tokens done, over all epochs and before subsampling.
  /// Since this call began to train: wall seconds, and corpus tokens done.
  double seconds = 0;
  std::uint64_t words_this_run = 0;
  /// The mean loss of a word-context pair with its negatives, since the last report.
  std::optional<double> loss;
  std::vector<Watched> watched;
  std::vector<Evaluation> scores;
  std::uint64_t device_bytes = 0;  ///< Allocated on the GPU.
  std::uint32_t epochs = 0;        ///< Of the whole run.
  /// Makes a copy of the model as it now is. It may be called only while `Observer::report` runs.
  std::function<Model()> model;
};

/// Reads a corpus, trains on it, and saves the model if `options.output` is set. Options, output
/// and device are checked before the corpus is read.
Model train(const std::vector<std::filesystem::path>& paths, const Options& options = {},
            Observer& observer = no_observer());

/// The same for a corpus that has been read. The options that concern reading are the corpus's.
Model train(const Corpus& corpus, const Options& options = {}, Observer& observer = no_observer());

/// Throws what `train` would throw before it reads a corpus, for a caller that builds its own.
void check_training(const Options& options);

/// The model's mean loss per pair, on a fixed sample of about a million of the corpus's tokens and
/// with fixed draws. It is computed on the CPU, so models from any device compare. `options` give
/// the window, the negatives and the subsampling. The model needs its output table.
double measure_loss(const Model& model, const Corpus& corpus, const Options& options = {});

}  // namespace w2v
