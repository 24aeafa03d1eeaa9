#include "model/formats/names.hpp"

#include <fmt/format.h>

#include <array>

#include "text/words.hpp"
#include "w2v/error.hpp"

namespace w2v {
namespace {

struct FormatEntry {
  Format format;
  std::string_view name;
  std::array<std::string_view, 2> extensions;
  std::string_view word_list;  // replaces the extension
  bool may_gzip;
};

constexpr std::array<FormatEntry, 10> format_table{{
    {Format::w2v, "w2v", {".w2v"}, "", false},
    {Format::word2vec_bin, "word2vec-bin", {".bin"}, "", true},
    {Format::word2vec_text, "word2vec-text", {".txt", ".vec"}, "", true},
    {Format::glove, "glove", {}, "", true},
    {Format::npy, "npy", {".npy"}, ".words.txt", false},
    {Format::safetensors, "safetensors", {".safetensors"}, ".words.txt", false},
    {Format::projector, "projector", {".tsv"}, ".metadata.tsv", false},
    {Format::csv, "csv", {".csv"}, "", true},
    {Format::pgvector, "pgvector", {".pgvector"}, "", true},
    {Format::fasttext, "fasttext", {}, "", true},
}};

const FormatEntry& entry_of(Format format) {
  return format_table.at(static_cast<std::size_t>(format));
}

std::filesystem::path without_gz(std::filesystem::path path) {
  return extension_of(path) == ".gz" ? path.replace_extension() : path;
}

Format format_of_extension(const std::filesystem::path& path) {
  const std::string extension = extension_of(without_gz(path));
  for (const FormatEntry& entry : format_table) {
    for (const std::string_view known : entry.extensions) {
      if (!known.empty() && known == extension) return entry.format;
    }
  }
  throw UsageError(
      fmt::format("cannot tell a format from the name {}; end it in .w2v, .bin, .txt, .vec, .npy, "
                  ".safetensors, .tsv, .csv or .pgvector",
                  path.string()));
}

}  // namespace

std::string_view format_name(Format format) {
  return entry_of(format).name;
}

std::optional<Format> format_named(std::string_view name) {
  for (const FormatEntry& entry : format_table) {
    if (entry.name == name) return entry.format;
  }
  return std::nullopt;
}

std::string format_names() {
  std::string names;
  for (const FormatEntry& entry : format_table) {
    if (!names.empty()) names += &entry == &format_table.back() ? " or " : ", ";
    names += entry.name;
  }
  return names;
}

std::string extension_of(const std::filesystem::path& path) {
  return case_folded(path.extension().string());
}

Format format_to_write(const std::filesystem::path& path, const SaveOptions& options) {
  const Format format = options.format ? *options.format : format_of_extension(path);
  if (extension_of(path) == ".gz" && !entry_of(format).may_gzip) {
    throw UsageError(
        fmt::format("cannot write {}: other tools cannot read {} gzipped; drop the .gz",
                    path.string(), format_name(format)));
  }
  return format;
}

std::optional<std::filesystem::path> word_list_path(const std::filesystem::path& path,
                                                    Format format) {
  const std::string_view suffix = entry_of(format).word_list;
  if (suffix.empty()) return std::nullopt;
  return without_gz(path).replace_extension(suffix);
}

}  // namespace w2v
