// Model2Vec's folder, which sentence-transformers loads too: a table of tokens' vectors, and a
// tokenizer. Its vector of a text is the plain mean of its tokens', so the weights go into the
// rows.
#pragma once

#include "model/output_guard.hpp"
#include "model/selection.hpp"

namespace w2v {

std::vector<std::filesystem::path> model2vec_files(const std::filesystem::path& folder);

/// Throws unless the folder is new, empty, or holds an earlier export.
void check_model2vec_folder(const OutputGuard& guard, const std::filesystem::path& folder);

/// Throws if the format cannot find the model's tokens in a text.
void write_model2vec(Selection& rows, const std::filesystem::path& folder, Observer& observer);

}  // namespace w2v
