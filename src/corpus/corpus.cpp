#include "w2v/corpus.hpp"

#include <fmt/format.h>

#include <numeric>

#include "base/option_table.hpp"
#include "corpus/encoded_corpus.hpp"
#include "corpus/reading.hpp"
#include "io/file_list.hpp"
#include "io/transcode.hpp"
#include "parent/settings.hpp"

namespace w2v {
namespace {

const Options& checked_for_reading(const Options& options) {
  validate(options);
  check_encoding(options.encoding);
  return options;
}

/// 0 if any of them is a pipe.
std::uint64_t total_file_size(const std::vector<std::filesystem::path>& files) {
  std::uint64_t total = 0;
  for (const std::filesystem::path& file : files) {
    std::error_code error;
    total += std::filesystem::file_size(file, error);
    if (error || file == "-") return 0;
  }
  return total;
}

}  // namespace

std::unique_ptr<const Parent> parent_for_reading(const Options& options) {
  validate(options);
  return options.init.empty() ? nullptr : Parent::of_run(options, no_observer());
}

Reading::Reading(const Options& settings, const Parent* run_parent, CorpusFiles corpus_files,
                 Observer& observer)
    : options(with_defaults_for(format_of(settings), inherited(checked_for_reading(settings),
                                                               run_parent, no_observer()))),
      parent(run_parent != nullptr && run_parent->keeps_known_words() ? run_parent : nullptr),
      keeps_marks(run_parent == nullptr || run_parent->keeps_marks()),
      source(std::move(corpus_files)),
      plan(options),
      shards(std::make_unique<CountShards>(plan)),
      diagnostics(source.subject, options),
      supervisor(observer, total_file_size(source.files)) {}

std::shared_ptr<CorpusData> Reading::choose_words() {
  Vocabulary vocabulary = choose_vocabulary(*shards, options, parent, supervisor);
  diagnostics.conclude(vocabulary, shards->lines, supervisor.observer());

  auto data = std::make_shared<CorpusData>();
  data->words = std::move(vocabulary.words);
  data->counts = std::move(vocabulary.counts);
  data->tokens = vocabulary.census.tokens;
  data->distinct_words = vocabulary.census.distinct_words;
  data->kept_tokens = std::reduce(data->counts.begin(), data->counts.end());
  data->options = options;
  data->sources = source.files;
  data->waiting = std::move(vocabulary.waiting);
  data->keeps_known_words = parent != nullptr;
  data->keeps_marks = keeps_marks && options.tokenize == Tokenize::words;
  return data;
}

Corpus Reading::finish() {
  auto phrases = join_phrases(*this);
  std::shared_ptr<CorpusData> data = choose_words();
  data->phrases = std::move(phrases);
  encode_corpus(*shards, *data, supervisor);
  return Corpus(std::move(data));
}

CorpusFiles::CorpusFiles(const std::vector<std::filesystem::path>& paths)
    : files(list_corpus_files(paths)),
      named(paths.begin(), paths.end()),
      subject(paths[0] == "-" ? "standard input" : paths[0].string()) {
  if (paths.size() > 1) {
    subject = fmt::format("the corpus ({} and {} more)", subject, paths.size() - 1);
  }
}

Corpus read_corpus(const CorpusFiles& source, const Options& options, const Parent* parent,
                   Observer& observer) {
  Reading reading(options, parent, source, observer);
  switch (format_of(options)) {
    case CorpusFormat::events:
      return read_events(reading);
    case CorpusFormat::edges:
      return read_edges(reading);
    default:
      return read_texts(reading);
  }
}

Corpus Corpus::read(const std::vector<std::filesystem::path>& paths, const Options& options,
                    Observer& observer) {
  return read_corpus(CorpusFiles(paths), options, parent_for_reading(options).get(), observer);
}

std::uint64_t Corpus::tokens() const {
  return data_->tokens;
}

std::uint64_t Corpus::distinct_words() const {
  return data_->distinct_words;
}

std::uint64_t Corpus::kept_tokens() const {
  return data_->kept_tokens;
}

std::size_t Corpus::vocabulary_size() const {
  return data_->words.size();
}

std::string_view Corpus::word(std::size_t row) const {
  return data_->words.at(row);
}

std::uint64_t Corpus::count(std::size_t row) const {
  return data_->counts.at(row);
}

}  // namespace w2v
