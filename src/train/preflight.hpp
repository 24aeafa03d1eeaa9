// Every check that needs no corpus, so that a mistake costs no time.
#pragma once

#include <filesystem>
#include <optional>

#include "w2v/model.hpp"
#include "w2v/options.hpp"

namespace w2v {

/// A run that may go ahead. It has at most one of the two models.
struct Preflight {
  Options options;  ///< As given, but with the dim of the model that `init` names.
  std::optional<Model> checkpoint;
  std::optional<Model> init;
};

/// `options` are valid, `reading` holds those that the corpus is read with, and `sources` its
/// files.
Preflight preflight(const Options& options, const Options& reading,
                    std::vector<std::filesystem::path> sources, Observer& observer);

}  // namespace w2v
