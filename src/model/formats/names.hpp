// The names of the file formats, and the paths that go with them.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "w2v/model.hpp"

namespace w2v {

inline bool is_text(Format format) {
  return format == Format::word2vec_text || format == Format::glove ||
         format == Format::projector || format == Format::csv || format == Format::pgvector;
}

/// With its dot, in lower case.
std::string extension_of(const std::filesystem::path& path);

/// The format that `options` names, or else the extension. Throws UsageError if neither does, or
/// if `path` ends in .gz and other tools could not read the format gzipped.
Format format_to_write(const std::filesystem::path& path, const SaveOptions& options);

/// The file beside `path` that has its words, if `format` holds only numbers.
std::optional<std::filesystem::path> word_list_path(const std::filesystem::path& path,
                                                    Format format);

}  // namespace w2v
