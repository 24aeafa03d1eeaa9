#include "query/reading.hpp"

#include "base/lines.hpp"
#include "model/model_data.hpp"
#include "model/staging.hpp"
#include "w2v/next.hpp"

namespace w2v {

CorpusRequest request_for(const Model& model, CorpusFiles files, const Options& typed) {
  const TrainingRecord& record = model.data().record;
  Options spelling;
  copy_option(record.settings, spelling, "unicode");
  spelling.tokenize = Tokenize::whitespace;  // for another tool's vectors
  spelling.given.insert("tokenize");
  if (!has_items(format_of(typed)) && record.settings.tokenize != Tokenize::automatic)
    copy_option(record.settings, spelling, "tokenize");
  if (spelling.tokenize == Tokenize::ja || typed.corpus_format == CorpusFormat::conllu)
    copy_option(record.settings, spelling, "lemma");
  const Inheritance inheritance{"the model", spelling, true};
  Options options = resolve(typed, &inheritance);
  options.min_count = 1;
  options.max_vocab = 0;
  options.unk = false;
  files.holds_sessions = true;
  apply_staging(options, files);
  return {options, std::move(files), nullptr, record.dictionary};
}

// Columns that have names are tried first, since a file without them is refused at its header.
// Columns by number, and baskets, would fit nearly any file.
Corpus read_sessions(const Model& model, const std::vector<std::filesystem::path>& paths,
                     const Options& options, Observer& observer) {
  if (options.corpus_format == CorpusFormat::edges) {
    throw UsageError(
        "next items come from sessions: lines of items, or " W2V_FLAG("corpus-format events"));
  }
  const CorpusFiles files(paths);
  const auto read = [&](const Options& fitted) {
    return read_corpus(request_for(model, files, fitted), observer);
  };
  const Options& trained = model.data().record.settings;
  const CorpusFormat format = format_of(trained);
  const std::string& column = format == CorpusFormat::events ? trained.item : trained.field;
  const bool has_source =
      format == CorpusFormat::baskets || (!column.empty() && format != CorpusFormat::edges);
  const bool is_staged = options.staging && !options.staging->source.empty();
  const bool is_pipe = files.bytes() == 0;  // it can be read only once
  if (!has_source || is_staged || is_pipe) return read(options);

  std::array attempts{with_source_of(trained, options), options};
  if (column.empty() || is_digits(column)) std::swap(attempts[0], attempts[1]);
  try {
    return read(attempts[0]);
  } catch (const Stopped&) {
    throw;
  } catch (const Error&) {
    const std::exception_ptr first = std::current_exception();
    try {
      return read(attempts[1]);
    } catch (const NeedsOptions&) {
      std::rethrow_exception(first);
    }
  }
}

}  // namespace w2v
