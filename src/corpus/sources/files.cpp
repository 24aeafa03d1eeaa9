// The threads that read files. Each takes the next file, decodes it and counts it. When no file is
// left, a thread helps the others, who hand it chunks to count. So many files are decoded at once,
// and a single file is decoded on one thread while the rest tokenize.
#include <algorithm>
#include <condition_variable>
#include <deque>
#include <memory>

#include "base/os/file.hpp"
#include "corpus/counter.hpp"
#include "corpus/reading.hpp"

namespace w2v {
namespace {

struct ChunkJob {
  Chunk chunk;
  Place place;
  std::shared_ptr<DocumentAccount> account;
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

/// A file whose reading counts as progress, and can be stopped.
class WatchedFile final : public ByteStream {
 public:
  WatchedFile(const std::filesystem::path& path, Supervisor& supervisor, std::stop_token stop)
      : file_(path), supervisor_(supervisor), stop_(std::move(stop)) {}

  std::string name() const { return file_.path(); }

  std::size_t read(std::span<char> buffer) override { return advance(file_.read(buffer, stop_)); }

  std::optional<SeekableBytes> seekable() {
    if (!file_.size()) return std::nullopt;
    return SeekableBytes{
        *file_.size(), [this](std::uint64_t offset, std::span<char> buffer) {
          throw_if_stopped(stop_);
          return advance(read_at(file_.descriptor(), offset, buffer, file_.path()));
        }};
  }

 private:
  std::size_t advance(std::size_t bytes) {
    supervisor_.advance(0, bytes);
    return bytes;
  }

  InputFile file_;
  Supervisor& supervisor_;
  std::stop_token stop_;
};

class ReadingThread {
 public:
  ReadingThread(Reading& reading, Backlog& backlog, std::size_t chunk_size, std::stop_token stop)
      : reading_(reading),
        backlog_(backlog),
        chunk_size_(chunk_size),
        stop_(std::move(stop)),
        tokenizer_(reading.options.tokenize),
        counter_(reading.shards, reading.plan) {}

  void read_file(std::size_t index) {
    Place place{.file = index};
    const auto visit = [&](const Document& document, ByteStream& text) {
      const auto account = std::make_shared<DocumentAccount>(DocumentAccount{document});
      Chunker chunker(text, reading_.options.tokenize, chunk_size_);
      for (; chunker.next(job_.chunk); ++place.chunk) {
        throw_if_stopped(stop_);
        job_.place = place;
        job_.account = account;
        if (!backlog_.offer(job_)) count_chunk();
      }
    };
    WatchedFile file(reading_.files[index], reading_.supervisor, stop_);
    const std::optional<SeekableBytes> seekable = file.seekable();
    const Unpacker unpacker{reading_.options.encoding, visit, stop_};
    if (unpacker.unpack(file, seekable ? &*seekable : nullptr, file.name())) {
      reading_.diagnostics.add_verified(file.name());
    }
  }

  void help_and_finish() {
    const std::size_t helper = backlog_.start_helping();
    while (backlog_.take(helper, job_, stop_)) count_chunk();
    counter_.end_segment();
  }

 private:
  void count_chunk() {
    counter_.move_to(job_.place.file, job_.place.chunk);
    const TextStats stats =
        tokenizer_.tokenize(job_.chunk.text, [&](Tokens tokens) { counter_.add(tokens); });
    reading_.diagnostics.add_chunk(*job_.account, job_.chunk, job_.place, stats,
                                   tokenizer_.first_invalid());
    reading_.supervisor.advance(stats.tokens, 0);
  }

  Reading& reading_;
  Backlog& backlog_;
  std::size_t chunk_size_;
  std::stop_token stop_;
  Tokenizer tokenizer_;
  Counter counter_;
  ChunkJob job_;
};

}  // namespace

void read_files(Reading& reading, std::size_t chunk_size) {
  Backlog backlog(reading.plan.threads);
  std::atomic<std::size_t> next = 0;
  reading.supervisor.run(reading.plan.threads, [&](const std::stop_token& stop) {
    ReadingThread thread(reading, backlog, chunk_size, stop);
    for (std::size_t i = next++; i < reading.files.size(); i = next++) thread.read_file(i);
    thread.help_and_finish();
  });
}

}  // namespace w2v
