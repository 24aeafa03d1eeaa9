#include <fmt/format.h>

#include <deque>

#include "model/formats/names.hpp"
#include "model/formats/native.hpp"
#include "model/formats/writers.hpp"

namespace w2v {

std::vector<std::filesystem::path> files_written(const std::filesystem::path& path,
                                                 const SaveOptions& options) {
  if (const auto list = word_list_path(path, format_to_write(path, options))) return {path, *list};
  return {path};
}

void Model::save(const std::filesystem::path& path, const SaveOptions& options,
                 Observer& observer) const {
  const Format format = format_to_write(path, options);
  const auto list_path = word_list_path(path, format);
  Selection rows(data(), options, path);
  std::deque<Sink> files;

  if (!options.counts.empty()) {
    if (counts().empty()) {
      throw Error(
          fmt::format("cannot write {}: the model has no counts, which only a trained .w2v "
                      "keeps; leave out --counts",
                      options.counts.string()));
    }
    Selection counted(data(), options, options.counts);
    counted.escape_words(WordEnd::space, observer);
    write_counts(counted, files.emplace_back(options.counts));
  }
  if (format == Format::w2v) {
    write_native(rows, files.emplace_back(path));
  } else {
    rows.escape_words(list_path ? WordEnd::line : WordEnd::space, observer);
    if (list_path) files.emplace_back(*list_path).write(word_list_text(rows));
    write_vectors(rows, format, files.emplace_back(path));
  }

  for (Sink& file : files) file.finish();
  for (Sink& file : files) file.commit();
}

}  // namespace w2v
