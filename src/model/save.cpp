#include <fmt/format.h>

#include <deque>

#include "model/formats/format.hpp"
#include "model/formats/model2vec.hpp"
#include "model/output_guard.hpp"
#include "os/file.hpp"

namespace w2v {
namespace {

namespace fs = std::filesystem;

bool same_place(const fs::path& a, const fs::path& b) {
  const auto resolved = [](const fs::path& path) {
    std::error_code unresolved;  // as the pipe behind /dev/stdout is
    const auto full = fs::weakly_canonical(full_path(path), unresolved);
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
        fmt::format("{} is already part of the export; give " W2V_FLAG("counts") " another name",
                    file.string()));
  }
  files.push_back(save.counts);
  return files;
}

void check_paths(const OutputGuard& guard, const fs::path& path, const SaveOptions& options) {
  files_with_counts(path, options);
  if (options.format == Format::model2vec) {
    check_model2vec_folder(guard, path);
  } else {
    guard.check(path, kind_of(format_to_write(path, options)));
  }
  if (!options.counts.empty()) guard.check(options.counts, FileKind::counts);
}

void check_files(const OutputGuard& guard, const Model& model, const fs::path& path,
                 const SaveOptions& options) {
  check_paths(guard, path, options);
  const Selection rows(model.data(), options, path);
  const History history(model.data().record);
  const ExistingFile existing(path);
  guard.check_history(path, existing, rows.is_whole() ? &history : nullptr);
  if (existing.kind == FileKind::model && !existing.history.empty() &&
      existing.history.leads_to(history) && history.is_longer_than(existing.history)) {
    const Model old = Model::load(path, {.verify = false});
    const auto is_dropped = [&](std::string_view word) { return !model.data().index().find(word); };
    guard.check_dropped(path, std::ranges::count_if(old.data().words, is_dropped), old.size(),
                        "the corpus may have been cut short");
  }
  guard.check_word_list(path, format_to_write(path, options), rows.words());
  if (!options.counts.empty()) guard.check_counts(options.counts, model);
}

/// The rows of an export, for a format that holds more than vectors. It says how it was made, since
/// it is no longer what its settings gave.
Model exported_rows(const Model& model, const Selection& rows) {
  const Model some = with_only(model, rows.rows());
  ModelParts parts = some.data();
  const auto note = [&](const std::string& how) { parts.record.note_export(how); };
  if (rows.size() < model.size()) note(fmt::format("--top {}", rows.size()));
  if (rows.options().vectors == SaveOptions::Vectors::output) note("--vectors output");
  if (rows.options().vectors == SaveOptions::Vectors::sum) note("--vectors sum");
  if (rows.options().normalize) note("--normalize");
  return with_parts(some, std::move(parts));
}

void write_counts(const Selection& rows, Sink& sink) {
  const std::vector<std::uint64_t> counts = rows.selected(rows.model().counts);
  for (std::size_t r = 0; r < rows.size(); ++r) {
    sink.write(fmt::format("{} {}\n", rows.word(r), counts[r]));
  }
}

}  // namespace

std::vector<std::filesystem::path> files_written(const std::filesystem::path& path,
                                                 const SaveOptions& options) {
  if (format_to_write(path, options) == Format::model2vec) return model2vec_files(path);
  if (const auto list = word_list_path(path, format_to_write(path, options))) return {path, *list};
  return {path};
}

std::uint64_t saved_bytes(const std::filesystem::path& path, const SaveOptions& options,
                          const ModelParts& words, std::size_t dim, std::size_t ngram_rows) {
  const auto text_of = [](std::span<const std::string_view> list) {
    std::uint64_t bytes = 0;
    for (const std::string_view word : list) bytes += word.size();
    return bytes;
  };
  const std::uint64_t rows = words.words.size();
  const std::uint64_t numbers = rows * dim;
  const Format format = format_to_write(path, options);
  if (format == Format::w2v) {
    constexpr std::uint64_t header = 1024;
    const WordHistory& word_history = words.word_history;
    const std::uint64_t integers =
        rows + words.counts.size() + word_history.idle.size() + 3 * word_history.waiting.size() +
        word_history.evidence[0].size() + word_history.evidence[1].size();
    std::uint64_t more = ngram_rows > 0 ? 4 * numbers + (4 * dim + 8) * ngram_rows : 0;
    for (const auto& pass : words.phrases) more += 8 * pass.size() + text_of(pass);
    return more + header + 8 * integers + text_of(words.words) + text_of(word_history.waiting) +
           8 * numbers;
  }
  if (format == Format::fasttext) {
    const std::uint64_t buckets = ngram_rows > 0 ? words.subwords.rule.buckets : 0;
    return text_of(words.words) + 10 * rows + 8 * numbers + 4 * dim * buckets;
  }
  const std::uint64_t plain =
      text_of(words.words) + 2 * rows + (definition_of(format).is_text ? 11.5 : 4) * numbers;
  return extension_of(path) != ".gz" ? plain
                                     : (definition_of(format).is_text ? 0.46 : 0.93) * plain;
}

void write_model(const Model& model, const fs::path& path, const SaveOptions& options,
                 Observer& observer, const fs::path& private_as) {
  const Format format = format_to_write(path, options);
  const Selection chosen(model.data(), options, path);
  const VectorFormat& definition = definition_of(format);
  const bool holds_more = definition.read_model != nullptr;
  const Model written = holds_more && !chosen.is_whole() ? exported_rows(model, chosen) : model;
  Selection rows(written.data(), options, path);
  std::deque<Sink> files;
  const auto beside = [&](const fs::path& file) -> Sink& {
    return files.emplace_back(file, fs::exists(file) ? file : path);
  };

  if (!options.counts.empty()) {
    if (model.counts().empty()) {
      throw Error(
          fmt::format("cannot write {}: the model has no counts, which only a trained .w2v keeps; "
                      "leave out " W2V_FLAG("counts"),
                      options.counts.string()));
    }
    Selection counted(model.data(), options, options.counts);
    counted.escape_words(WordEnd::space, observer);
    write_counts(counted, beside(options.counts));
  }
  if (format == Format::model2vec) {
    write_model2vec(rows, path, observer);
  } else {
    if (format != Format::w2v) rows.escape_words(definition.word_end, observer);
    if (const auto list = word_list_path(path, format))
      beside(*list).write(word_list_text(chosen.words(), format));
    definition.write(rows, files.emplace_back(path, private_as));
  }
  for (Sink& each : files) each.finish();
  for (Sink& each : files) each.commit();
}

// A model in memory outlives its file, so here `overwrite` may replace even that.
void Model::save(const fs::path& path, const SaveOptions& options, Observer& observer) const {
  const OutputGuard guard({}, options.overwrite);
  for (const fs::path& file : data().files) {
    if (is_same_file(file, path))
      guard.refuse(path.string() + " is the file that this model was loaded from");
  }
  check_files(guard, *this, path, options);
  write_model(*this, path, options, observer);
}

Conversion convert(const fs::path& from, const fs::path& to, const LoadOptions& load,
                   const SaveOptions& save, Observer& observer) {
  check_paths({{from}, save.overwrite}, to, save);
  const Model model = Model::load(from, load, observer);
  check_files({model.data().files, save.overwrite}, model, to, save);
  write_model(model, to, save, observer);
  return {format_to_write(to, save), save.top > 0 ? std::min(save.top, model.size()) : model.size(),
          model.dim(), files_with_counts(to, save)};
}

}  // namespace w2v
