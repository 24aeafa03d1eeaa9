// From one file of vectors to another, without spoiling any file that is in use.
#include <fmt/format.h>

#include "base/os/atomic_file.hpp"
#include "base/os/file.hpp"
#include "model/formats/names.hpp"
#include "model/formats/writers.hpp"
#include "w2v/error.hpp"

namespace w2v {
namespace {

namespace fs = std::filesystem;

bool same_place(const fs::path& a, const fs::path& b) {
  const auto resolved = [](const fs::path& path) {
    std::error_code unresolved;  // as the pipe behind /dev/stdout is
    const auto full = fs::weakly_canonical(fs::absolute(path), unresolved);
    return unresolved ? path : full;
  };
  return resolved(a) == resolved(b);
}

std::vector<fs::path> files_with_counts(const fs::path& to, const SaveOptions& save) {
  std::vector<fs::path> files = files_written(to, save);
  if (save.counts.empty()) return files;
  for (const fs::path& file : files) {
    if (!same_place(file, save.counts)) continue;
    throw UsageError(
        fmt::format("{} is already part of the export; give --counts another name", file.string()));
  }
  files.push_back(save.counts);
  return files;
}

/// NAME.npy and NAME.safetensors share NAME.words.txt, so writing one could spoil the other.
void check_word_list(const Model& model, const std::vector<fs::path>& inputs, const fs::path& to,
                     const SaveOptions& save) {
  const Format format = format_to_write(to, save);
  const auto list = word_list_path(to, format);
  if (!list || !fs::is_regular_file(*list)) return;
  fs::path user = to;
  user.replace_extension(format == Format::npy ? ".safetensors" : ".npy");
  if (same_place(inputs.back(), *list)) {
    user = inputs.front();
  } else if (format == Format::projector || !fs::exists(user)) {
    return;
  }
  Selection rows(model.data(), save, to);
  rows.escape_words(WordEnd::line, no_observer());
  if (MappedFile(*list).bytes() == word_list_text(rows)) return;
  throw UsageError(
      fmt::format("{} has the words of {}, and would change; choose another name with -o",
                  list->string(), user.string()));
}

}  // namespace

Conversion convert(const fs::path& from, const fs::path& to, const LoadOptions& load,
                   const SaveOptions& save, Observer& observer) {
  std::vector<fs::path> inputs{from};
  const std::vector<fs::path> files = files_with_counts(to, save);
  for (const fs::path& file : files) check_output(file, inputs);

  const Model model = Model::load(from, load, observer);
  if (const auto list = word_list_path(from, model.format().value())) inputs.push_back(*list);
  check_output(to, inputs);
  check_word_list(model, inputs, to, save);
  model.save(to, save, observer);
  return {format_to_write(to, save), save.top > 0 ? std::min(save.top, model.size()) : model.size(),
          model.dim(), files};
}

}  // namespace w2v
