#include <fmt/format.h>

#include <deque>

#include "model/formats/fasttext.hpp"
#include "model/formats/names.hpp"
#include "model/formats/native.hpp"
#include "model/formats/writers.hpp"

namespace w2v {

std::vector<std::filesystem::path> files_written(const std::filesystem::path& path,
                                                 const SaveOptions& options) {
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
    const Ledger& ledger = words.ledger;
    const std::uint64_t integers =
        rows + words.counts.size() + ledger.idle.size() + 3 * ledger.waiting.size();
    std::uint64_t more = ngram_rows > 0 ? 4 * numbers + (4 * dim + 8) * ngram_rows : 0;
    for (const auto& pass : words.phrases) more += 8 * pass.size() + text_of(pass);
    return more + header + 8 * integers + text_of(words.words) + text_of(ledger.waiting) +
           8 * numbers;
  }
  const std::uint64_t plain =
      text_of(words.words) + 2 * rows + (is_text(format) ? 11.5 : 4) * numbers;
  return extension_of(path) != ".gz" ? plain : (is_text(format) ? 0.46 : 0.93) * plain;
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
    const bool keeps_spaces = list_path || format == Format::pgvector || format == Format::fasttext;
    rows.escape_words(format == Format::csv ? WordEnd::cell
                      : keeps_spaces        ? WordEnd::line
                                            : WordEnd::space,
                      observer);
    if (list_path) files.emplace_back(*list_path).write(word_list_text(rows));
    Sink& file = files.emplace_back(path);
    format == Format::fasttext ? write_fasttext(rows, file) : write_vectors(rows, format, file);
  }

  for (Sink& file : files) file.finish();
  for (Sink& file : files) file.commit();
}

}  // namespace w2v
