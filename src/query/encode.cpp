// Vectors of whole texts.
#include "w2v/encode.hpp"

#include <fmt/format.h>

#include <deque>

#include "base/matrix.hpp"
#include "corpus/sources/record_stream.hpp"
#include "corpus/sources/text_splitter.hpp"
#include "model/formats/text_vectors.hpp"
#include "model/output_guard.hpp"
#include "os/threads.hpp"
#include "query/reading.hpp"
#include "text/words.hpp"

namespace w2v {
namespace {

namespace fs = std::filesystem;

void add_counts(EncodingCounts& total, const EncodingCounts& more) {
  total = {total.texts + more.texts, total.unknown_texts + more.unknown_texts,
           total.words + more.words, total.unknown_words + more.unknown_words};
}

/// What all threads share.
struct Encoding {
  Encoding(const Model& encoded_by, const CorpusRequest& request, bool normalizes)
      : model(encoded_by.data()),
        settings(request.options),
        normalize(normalizes),
        weights(model.word_weights()),
        unseen_weight(model.subwords ? std::ranges::max(weights) : 0) {
    if (settings.tokenize == Tokenize::ja)
      dictionary.emplace(
          find_dictionary(settings.dictionary, request.dictionary, settings.allow_unrelated));
  }

  const ModelData& model;
  CorpusSettings settings;
  bool normalize;
  std::span<const float> weights;
  float unseen_weight;
  std::optional<JapaneseDictionary> dictionary;
};

/// One thread's texts. It takes the steps that training took: markup, tokens, phrases, rows.
class TextEncoder {
 public:
  explicit TextEncoder(const Encoding& encoding)
      : encoding_(encoding),
        index_(encoding.model.index()),
        dim_(encoding.model.input.dim),
        splitter_(encoding.settings, encoding.dictionary) {
    for (const PhraseSet& pass : encoding.model.phrase_sets()) joiners_.emplace_back(pass);
  }

  void add_text(std::string_view text, TextStats& stats) {
    if (encoding_.settings.unicode == Unicode::nfkc) text = folded_ = fold_compatible(text);
    begin_text();
    splitter_.split(text, stats, [this](Tokens tokens) {
      for (const std::string_view token : tokens) token.empty() ? end_line() : add_token(token, 0);
    });
    end_text();
  }

  void add_tokens(std::span<const std::string> tokens) {
    begin_text();
    for (const std::string& token : tokens)
      add_token(index_.find(token) ? token : encoding_.model.spelled(token), 0);
    end_text();
  }

  EncodedTexts result;

 private:
  void begin_text() {
    result.vectors.resize(result.vectors.size() + dim_);
    total_weight_ = 0;
  }

  void add_token(std::string_view token, std::size_t pass) {  // NOLINT(misc-no-recursion)
    if (pass == joiners_.size()) return add_word(token);
    const std::vector<std::string>& connectors = encoding_.model.record.settings.connectors;
    joiners_[pass].add(token, std::ranges::count(connectors, token) > 0,
                       [&](std::string_view joined) { add_token(joined, pass + 1); });
  }

  void add_word(std::string_view word) {
    ++result.counts.words;
    if (const auto row = index_.find(word)) {
      add_vector(encoding_.model.input.row(*row), encoding_.weights[*row]);
    } else if (const auto unseen = encoding_.model.unseen_vector(word)) {
      add_vector(*unseen, encoding_.unseen_weight);
    } else {
      ++result.counts.unknown_words;
    }
  }

  void add_vector(std::span<const float> vector, float weight) {
    float* const sum = &result.vectors[result.vectors.size() - dim_];
    for (std::size_t i = 0; i < vector.size(); ++i) sum[i] += weight * vector[i];
    total_weight_ += weight;
  }

  void end_line() {
    for (std::size_t pass = 0; pass < joiners_.size(); ++pass)
      joiners_[pass].end_line([&](std::string_view word) { add_token(word, pass + 1); });
  }

  void end_text() {
    end_line();
    ++result.counts.texts;
    if (total_weight_ == 0) return void(++result.counts.unknown_texts);
    const std::span<float> sum = std::span(result.vectors).last(dim_);
    const auto scale =
        static_cast<float>(encoding_.normalize ? inverse_length(sum) : 1 / total_weight_);
    for (float& x : sum) x *= scale;
  }

  const Encoding& encoding_;
  const WordIndex& index_;
  std::size_t dim_;
  TextSplitter splitter_;
  std::vector<PhraseJoiner> joiners_;
  std::string folded_;
  double total_weight_ = 0;
};

/// `add(encoder, i)` adds text number i.
EncodedTexts encode_in_memory(const Model& model, std::size_t count, const EncodeOptions& options,
                              const std::function<void(TextEncoder&, std::size_t)>& add) {
  constexpr std::size_t texts_in_a_batch = 512;
  const Encoding encoding(model, request_for(model, {}, options.reading), options.normalize);
  EncodedTexts all{std::vector<float>(count * model.dim())};
  std::atomic<std::size_t> next = 0;
  std::mutex mutex;
  run_threads(std::min<std::size_t>(threads_or_default(options.reading.threads),
                                    count / texts_in_a_batch + 1),
              [&](unsigned) {
                TextEncoder encoder(encoding);
                for (std::size_t first = 0; (first = next.fetch_add(texts_in_a_batch)) < count;) {
                  for (std::size_t i = first; i < std::min(count, first + texts_in_a_batch); ++i)
                    add(encoder, i);
                  std::ranges::copy(encoder.result.vectors, &all.vectors[first * model.dim()]);
                  encoder.result.vectors.clear();
                }
                const std::lock_guard lock(mutex);
                add_counts(all.counts, encoder.result.counts);
              });
  return all;
}

/// Where the rows of files go.
struct RowSink {
  /// Called on many threads at once.
  std::function<std::string_view(std::span<const float> rows, std::string& scratch)> format;
  std::function<void(std::string_view bytes)> write;
};

class StreamEncoder final : public RecordWorker {
 public:
  StreamEncoder(const Encoding& encoding, const RowSink& sink, EncodingCounts& total)
      : encoder_(encoding), sink_(sink), total_(total) {}

  void add(std::string_view record, TextStats& stats) override { encoder_.add_text(record, stats); }
  void prepare() override { bytes_ = sink_.format(encoder_.result.vectors, scratch_); }

  void flush() override {
    sink_.write(bytes_);
    encoder_.result.vectors.clear();
    add_counts(total_, std::exchange(encoder_.result.counts, {}));
  }

 private:
  TextEncoder encoder_;
  const RowSink& sink_;
  EncodingCounts& total_;
  std::string scratch_;
  std::string_view bytes_;
};

EncodingCounts encode_stream(const Model& model, const CorpusFiles& files,
                             const EncodeOptions& options, const RowSink& sink,
                             Observer& observer) {
  EncodingCounts total;
  const CorpusFormat format = format_of(options.reading);
  if (has_items(format) && format != CorpusFormat::sessions)
    throw UsageError(
        "only lines and records of text can be encoded, and not events, baskets or edges");
  CorpusLoader loader(request_for(model, files, options.reading), observer);
  const Encoding encoding(model, loader, options.normalize);
  std::deque<StreamEncoder> encoders;
  std::vector<RecordWorker*> workers(threads_or_default(options.reading.threads));
  for (RecordWorker*& worker : workers) worker = &encoders.emplace_back(encoding, sink, total);
  constexpr std::size_t most_floats = 8 << 20;  // from one chunk, if all its lines are empty
  const Options& trained = model.data().record.settings;
  stream_records(loader, workers,
                 std::clamp<std::size_t>(most_floats / model.dim(), 1 << 10, 1 << 16),
                 trained.field);
  if (4 * total.unknown_words > total.words) {
    const bool may_be_raw = trained.tokenize != Tokenize::words && !has_items(format_of(trained)) &&
                            options.reading.tokenize == Tokenize::automatic;
    observer.notify(
        Level::warning,
        fmt::format(
            "the model lacks {:.0f}% of the words{}", 100.0 * total.unknown_words / total.words,
            may_be_raw ? "; if its own are lower-case and these are raw prose, give " W2V_FLAG(
                             "tokenize words")
                       : ""));
  }
  return total;
}

}  // namespace

EncodedTexts encode(const Model& model, std::span<const std::string_view> texts,
                    const EncodeOptions& options) {
  return encode_in_memory(model, texts.size(), options, [&](TextEncoder& encoder, std::size_t i) {
    TextStats unused;
    encoder.add_text(texts[i], unused);
  });
}

EncodedTexts encode_tokens(const Model& model, std::span<const std::vector<std::string>> texts,
                           const EncodeOptions& options) {
  return encode_in_memory(model, texts.size(), options, [&](TextEncoder& encoder, std::size_t i) {
    encoder.add_tokens(texts[i]);
  });
}

EncodedTexts encode_files(const Model& model, const std::vector<fs::path>& paths,
                          const EncodeOptions& options, Observer& observer) {
  EncodedTexts all;
  const RowSink sink{[](std::span<const float> rows, std::string&) { return bytes_of(rows); },
                     [&](std::string_view bytes) {
                       const auto* const first = reinterpret_cast<const float*>(bytes.data());
                       all.vectors.insert(all.vectors.end(), first,
                                          first + bytes.size() / sizeof(float));
                     }};
  all.counts = encode_stream(model, CorpusFiles(paths), options, sink, observer);
  return all;
}

EncodingCounts save_encoded(const Model& model, const std::vector<fs::path>& paths,
                            const fs::path& output, const EncodeOptions& options,
                            Observer& observer) {
  const bool is_own =
      ExistingFile(output).kind == FileKind::text_vectors;  // then a folder may hold it
  const CorpusFiles files(paths, std::span(&output, is_own ? 1 : 0));
  std::vector<fs::path> inputs = files.files;
  inputs.insert(inputs.end(), model.data().files.begin(), model.data().files.end());
  OutputGuard(inputs, options.reading.overwrite).check(output, FileKind::text_vectors);
  TextVectorsFile file(output, model.dim());
  const RowSink sink{std::bind_front(&TextVectorsFile::format, &file),
                     std::bind_front(&TextVectorsFile::write, &file)};
  const EncodingCounts counts = encode_stream(model, files, options, sink, observer);
  file.commit(counts.texts);
  return counts;
}

}  // namespace w2v
