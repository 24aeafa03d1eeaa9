// Every word's nearest neighbours at once.
#pragma once

#include <filesystem>

#include "w2v/model.hpp"
#include "w2v/options.hpp"

namespace w2v {

/// Writes each word's `k` nearest as TSV: word, rank, neighbour and cosine, under a header. The
/// search is exact. Of `options` it takes `device`, `threads` and `gpu_memory`.
void save_neighbours(const Model& model, const std::filesystem::path& path, std::size_t k = 10,
                     const Options& options = {}, Observer& observer = no_observer());

}  // namespace w2v
