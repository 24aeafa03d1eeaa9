// What the user should hear about a corpus: notes, warnings, and reasons to refuse it.
#pragma once

#include <mutex>
#include <optional>
#include <string>

#include "corpus/vocabulary.hpp"
#include "io/documents.hpp"
#include "text/chunker.hpp"
#include "text/tokenizer.hpp"

namespace w2v {

/// The earliest of several things that threads find in any order.
class Earliest {
 public:
  void offer(Place place, std::string description) {
    if (place_ && *place_ < place) return;
    place_ = place;
    description_ = std::move(description);
  }
  const std::string& description() const { return description_; }

 private:
  std::optional<Place> place_;
  std::string description_;
};

/// A document's totals, as its chunks come in. Only CorpusDiagnostics changes it.
struct DocumentAccount {
  Document document;
  TextStats stats;
  Earliest first_invalid;
  std::uint64_t chunks_seen = 0;
  std::optional<std::uint64_t> chunks;
};

/// Any thread may add to it.
class CorpusDiagnostics {
 public:
  /// `subject` names the whole corpus in messages.
  explicit CorpusDiagnostics(std::string subject) : subject_(std::move(subject)) {}

  /// Throws once it is clear that the document is in another encoding.
  void add_chunk(DocumentAccount& account, const Chunk& chunk, Place place, TextStats stats,
                 std::size_t first_invalid);
  /// For a line that came as tokens. Lines count from 1.
  void add_line(std::uint64_t line, const TextStats& stats);
  void add_verified(const std::string& file);

  /// Throws if there is nothing to train on. Otherwise tells `observer` what was found.
  void conclude(const Vocabulary& vocabulary, const LineCensus& lines, const Options& options,
                Observer& observer) const;

 private:
  bool lacks_spaces() const;
  /// Empty unless nearly every line has one token.
  std::string describe_lone_tokens(const Census& census, const LineCensus& lines) const;
  std::string why_empty(const Census& census, const Options& options) const;

  std::string subject_;
  std::mutex mutex_;
  TextStats stats_;
  Earliest first_invalid_;
  Earliest first_overlong_;
  std::uint64_t verified_files_ = 0;
  std::string verified_file_;
};

}  // namespace w2v
