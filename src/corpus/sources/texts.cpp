// The threads that read files. Each takes the next file, decodes it and counts it. When no file is
// left, a thread helps the others, who hand it chunks to count. So many files are decoded at once,
// and a single file is decoded on one thread while the rest tokenize.
#include <fmt/format.h>
#include <algorithm>
#include <condition_variable>
#include <deque>
#include <memory>

#include "corpus/counter.hpp"
#include "corpus/sources/documents.hpp"
#include "corpus/sources/record_source.hpp"
#include "corpus/sources/text_splitter.hpp"
#include "io/file_list.hpp"
#include "io/table.hpp"
#include "text/japanese.hpp"
#include "text/prose.hpp"
#include "text/words.hpp"

namespace w2v {
namespace {

/// What the chunks of a document share.
struct OpenDocument {
  DocumentAccount account;
  Extractor extract;
  bool needs_folding;
};

struct ChunkJob {
  Chunk chunk;
  Place place;
  std::shared_ptr<OpenDocument> document;
};

/// Chunks that wait for a helper, oldest first. They are swapped in and out, so that their buffers
/// are reused.
///
/// Helper k works only while more than k chunks wait. So no more helpers start than the readers can
/// keep busy, which matters because each one that starts grows a table of its own.
class Backlog {
 public:
  explicit Backlog(unsigned threads) : readers_(threads) {}

  /// Returns false if the helpers have enough to do.
  bool offer(ChunkJob& job) {
    const std::lock_guard lock(mutex_);
    if (waiting_ == jobs_.size()) return false;
    std::swap(job, jobs_[waiting_++]);
    helpers_[std::min(waiting_, helpers_.size()) - 1].notify_one();
    return true;
  }

  /// Turns a reader into a helper, and returns its k.
  std::size_t start_helping() {
    const std::lock_guard lock(mutex_);
    helpers_.emplace_back();
    jobs_.resize(2 * helpers_.size() + 6);
    if (--readers_ == 0) {
      for (std::condition_variable_any& helper : helpers_) helper.notify_one();
    }
    return helpers_.size() - 1;
  }

  /// Returns false when there will be no more work for this helper.
  bool take(std::size_t helper, ChunkJob& job, const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    helpers_[helper].wait(lock, stop, [&] { return waiting_ > helper || readers_ == 0; });
    throw_if_stopped(stop);
    if (waiting_ <= helper) return false;
    std::swap(job, jobs_.front());
    std::rotate(jobs_.begin(), jobs_.begin() + 1, jobs_.begin() + waiting_--);
    return true;
  }

 private:
  std::mutex mutex_;
  std::deque<std::condition_variable_any> helpers_;
  std::vector<ChunkJob> jobs_;
  std::size_t waiting_ = 0;
  unsigned readers_;
};

/// Lines may have any length, so it is cut between tokens. Folding can make separators, so it comes
/// first.
class PlainSource final : public RecordSource {
 public:
  explicit PlainSource(const SourceInput& input)
      : joins_lines_(has_wrapped_lines(input)),
        folded_(input.text),
        chunker_(
            input.options.unicode == Unicode::nfkc ? static_cast<ByteStream&>(folded_) : input.text,
            input.options.tokenize, input.chunk_size) {}

  bool next(Chunk& chunk) override { return chunker_.next(chunk); }

  Extractor extractor() const override {
    if (!joins_lines_) return nullptr;
    return [](const Chunk& chunk, std::string& text, TextStats&) {
      join_wrapped_lines(chunk.text, text);
      if (chunk.last) text += '\n';
    };
  }

 private:
  static bool has_wrapped_lines(const SourceInput& input) {
    if (input.options.line_ends != LineEnds::automatic)
      return input.options.line_ends == LineEnds::join;
    if (input.holds_sessions || !is_hard_wrapped(head_of(input.text))) return false;
    input.diagnostics.add_remark(Level::info, "wrapped", input.document,
                                 fmt::format("Joined the wrapped lines of {}; " W2V_FLAG(
                                                 "line-ends keep") " would stop windows at each",
                                             input.document.name));
    return true;
  }

  bool joins_lines_;
  FoldedStream folded_;
  Chunker chunker_;
};

/// One tokenizer serves the whole corpus. Where the user named none, its start decides: one thread
/// reads that far, and the others wait.
class TokenizerChoice {
 public:
  static constexpr std::size_t sample_size = 256 << 10;

  explicit TokenizerChoice(CorpusLoader& loader) : loader_(loader) {
    if (loader.options.tokenize != Tokenize::automatic) make();
  }

  bool is_made() const { return is_made_; }
  const std::optional<JapaneseDictionary>& dictionary() const { return dictionary_; }

  /// Returns at once to the first thread that asks, and to the others when the choice is made.
  void await_turn(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    if (std::exchange(has_sampler_, true)) made_.wait(lock, stop, [&] { return is_made(); });
    throw_if_stopped(stop);
  }

  /// Returns whether it has seen enough. `cost` is the memory that holding the text back takes.
  bool add(std::string_view text, std::size_t cost) {
    sample_ += text.substr(0, sample_size - sample_.size());
    return sample_.size() == sample_size || (cost_ += cost) > 64 * sample_size;
  }

  void make() {
    CorpusSettings& options = loader_.options;
    if (options.tokenize == Tokenize::automatic)
      options.tokenize = loader_.diagnostics.choose_tokenizer(sample_);
    if (options.tokenize == Tokenize::ja) {
      const auto folder =
          find_dictionary(options.dictionary, loader_.dictionary, options.allow_unrelated);
      dictionary_.emplace(folder);
      if (!folder.empty()) loader_.dictionary = {folder_name(folder), dictionary_->hash()};
    }
    const std::lock_guard lock(mutex_);
    is_made_ = true;
    made_.notify_all();
  }

 private:
  CorpusLoader& loader_;
  std::string sample_;
  std::size_t cost_ = 0;
  std::optional<JapaneseDictionary> dictionary_;
  std::mutex mutex_;
  std::condition_variable_any made_;
  bool has_sampler_ = false;
  std::atomic<bool> is_made_ = false;
};

class ReadingThread {
 public:
  ReadingThread(CorpusLoader& loader, Backlog& backlog, TokenizerChoice& choice,
                std::size_t chunk_size, std::stop_token stop)
      : loader_(loader),
        backlog_(backlog),
        choice_(choice),
        chunk_size_(chunk_size),
        stop_(std::move(stop)),
        counter_(*loader.shards, loader.budget) {
    choice.await_turn(stop_);
    if (choice.is_made()) start_counting();
  }

  /// Returns the number of chunks.
  std::uint64_t read_document(Document document, Lookahead& text) {
    SourceInput input{document,        text,
                      loader_.options, loader_.diagnostics,
                      chunk_size_,     loader_.source.holds_sessions};
    const RecordFormat* const records = choose_format(input);
    if (!splitter_ && records == nullptr) {
      // Only the tokenizer knows where plain text may be cut, so until then it is not.
      const std::string_view head = text.peek(TokenizerChoice::sample_size);
      if (head.size() < TokenizerChoice::sample_size) {
        input.chunk_size = (loader_.options.unicode == Unicode::nfkc ? 11 : 1) * head.size() +
                           1;  // what folding may make of it
      } else {
        choice_.add(head, 0);
        start_counting();
      }
    }
    const std::unique_ptr<RecordSource> source =
        records != nullptr ? records->open(input) : std::make_unique<PlainSource>(input);
    const bool folds = loader_.options.unicode == Unicode::nfkc;
    if (folds || records != nullptr) document.offset.reset();
    const auto open = std::make_shared<OpenDocument>(
        OpenDocument{{document}, source->extractor(), folds && records != nullptr});

    Place place = document.place;
    for (; source->next(job_.chunk); ++place.chunk) {
      throw_if_stopped(stop_);
      job_.place = place;
      job_.document = open;
      if (!splitter_) {
        hold_chunk();
      } else if (!backlog_.offer(job_)) {
        count_chunk();
      }
    }
    return place.chunk - document.place.chunk;
  }

  void help_and_finish() {
    if (!splitter_) start_counting();
    const std::size_t helper = backlog_.start_helping();
    while (backlog_.take(helper, job_, stop_)) count_chunk();
    counter_.end_shard();
  }

 private:
  struct HeldChunk {
    ChunkJob job;
    std::string text;
    TextStats stats;
  };

  void start_counting() {
    if (!choice_.is_made()) choice_.make();
    splitter_.emplace(loader_.options, choice_.dictionary());
    for (const auto& [job, text, stats] : std::exchange(held_, {})) count(job, text, stats);
  }

  void hold_chunk() {
    TextStats stats = job_.chunk.left_out;
    const std::string_view text = extract(stats);
    held_.push_back({job_, std::string(text), stats});
    if (choice_.add(text, job_.chunk.text.size() + 1024)) start_counting();
  }

  void count_chunk() {
    TextStats stats = job_.chunk.left_out;
    const std::string_view text = extract(stats);
    count(job_, text, stats);
  }

  std::string_view extract(TextStats& stats) {
    const OpenDocument& document = *job_.document;
    std::string_view text = job_.chunk.text;
    if (document.extract) {
      extracted_.clear();
      document.extract(job_.chunk, extracted_, stats);
      text = extracted_;
    }
    if (document.needs_folding) text = extracted_ = fold_compatible(text);
    return text;
  }

  void count(const ChunkJob& job, std::string_view text, TextStats stats) {
    counter_.move_to(job.place.file, job.place.chunk);
    splitter_->split(text, stats, [&](Tokens tokens) { counter_.add(tokens); });
    loader_.diagnostics.add_chunk(job.document->account, job.chunk, job.place, stats);
    loader_.progress.advance(stats.tokens, 0);
  }

  CorpusLoader& loader_;
  Backlog& backlog_;
  TokenizerChoice& choice_;
  std::size_t chunk_size_;
  std::stop_token stop_;
  std::vector<HeldChunk> held_;  // until there is a tokenizer
  std::string extracted_;
  std::optional<TextSplitter> splitter_;
  Counter counter_;
  ChunkJob job_;
};

}  // namespace

Corpus read_texts(CorpusLoader& loader, std::size_t chunk_size) {
  TokenizerChoice choice(loader);
  Backlog backlog(loader.budget.threads);
  std::atomic<std::size_t> next = 0;
  loader.progress.run(loader.budget.threads, [&](const std::stop_token& stop) {
    ReadingThread thread(loader, backlog, choice, chunk_size, stop);
    for (std::size_t i = next++; i < loader.source.files.size(); i = next++) {
      visit_documents(loader, i, stop, std::bind_front(&ReadingThread::read_document, &thread));
    }
    thread.help_and_finish();
  });
  return loader.finish();
}

}  // namespace w2v
