#include "corpus/diagnostics.hpp"

#include <fmt/format.h>

#include "base/units.hpp"
#include "w2v/error.hpp"

namespace w2v {
namespace {

constexpr std::string_view unsegmented_advice =
    "has few or no spaces between its words; split it into words first, with a segmenter such as "
    "MeCab for Japanese or jieba for Chinese";

std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", format_count(count), noun, count == 1 ? "" : "s");
}

std::uint64_t all_tokens(const TextStats& stats) {
  return stats.tokens + stats.overlong_tokens;
}

/// The offset is left out of converted text, where it is not the file's.
std::string describe_position(const Document& document, const Chunk& chunk, std::size_t at) {
  const auto line = chunk.line + std::count(chunk.text.begin(), chunk.text.begin() + at, '\n');
  return fmt::format(
      "line {}{}", line,
      document.encoding.empty() ? fmt::format(" (byte offset {})", chunk.offset + at) : "");
}

[[noreturn]] void refuse_encoding(const DocumentAccount& account, const TextStats& stats) {
  const Document& document = account.document;
  throw Error(fmt::format(
      "{} is not in {}: {} of {} are invalid, the first at {}; name its encoding with --encoding, "
      "such as WINDOWS-1252 or SHIFT_JIS",
      document.name, document.encoding.empty() ? "UTF-8" : document.encoding,
      format_count(stats.invalid_tokens), counted(all_tokens(stats), "token"),
      account.first_invalid.description()));
}

}  // namespace

void CorpusDiagnostics::add_chunk(DocumentAccount& account, const Chunk& chunk, Place place,
                                  TextStats stats, std::size_t first_invalid) {
  const std::string& name = account.document.name;
  const std::string position =
      stats.invalid_bytes > 0 ? describe_position(account.document, chunk, first_invalid) : "";
  stats += {.bytes = chunk.elided_bytes, .run_on_bytes = chunk.elided_bytes};

  const std::lock_guard lock(mutex_);
  stats_ += stats;
  account.stats += stats;
  if (stats.overlong_tokens > 0) first_overlong_.offer(place, name);
  if (stats.invalid_bytes > 0) {
    account.first_invalid.offer(place, position);
    first_invalid_.offer(place, fmt::format("{} of {}", position, name));
  }

  // A file that starts this badly is not read to its end, which could take an hour.
  const bool hopeless =
      stats.invalid_tokens >= 1000 && 2 * stats.invalid_tokens > all_tokens(stats);
  if (chunk.index == 0 && hopeless) refuse_encoding(account, stats);
  if (chunk.last) account.chunks = chunk.index + 1;
  if (++account.chunks_seen == account.chunks &&
      1000 * account.stats.invalid_tokens > all_tokens(account.stats)) {
    refuse_encoding(account, account.stats);
  }
}

void CorpusDiagnostics::add_line(std::uint64_t line, const TextStats& stats) {
  const std::lock_guard lock(mutex_);
  stats_ += stats;
  if (stats.overlong_tokens > 0) first_overlong_.offer({line}, fmt::format("line {}", line));
  if (stats.invalid_bytes > 0) first_invalid_.offer({line}, fmt::format("line {}", line));
}

void CorpusDiagnostics::add_verified(const std::string& file) {
  const std::lock_guard lock(mutex_);
  ++verified_files_;
  verified_file_ = file;
}

bool CorpusDiagnostics::lacks_spaces() const {
  return 3 * stats_.run_on_bytes > stats_.bytes;
}

std::string CorpusDiagnostics::describe_lone_tokens(const Census& census,
                                                    const LineCensus& lines) const {
  const std::uint64_t lone = lines.lone_tokens;
  if (10 * lone < 9 * lines.lines || 2 * lone <= census.tokens || lacks_spaces()) return "";
  const std::string_view advice =
      2 * census.listing_tokens <= lone ? "put a whole sentence or sequence on each line"
      : stats_.bytes == 0
          ? "its tokens look like lists, so split them"
          : "its lines look like lists: --tokenize words splits them at all punctuation and "
            "lower-cases, or put spaces between the items";
  return fmt::format(
      "{}% of the lines of {} have only one token, and so no context to learn from; {}",
      100 * lone / lines.lines, subject_, advice);
}

std::string CorpusDiagnostics::why_empty(const Census& census, const Options& options) const {
  if (lacks_spaces()) return fmt::format("{} {}", subject_, unsegmented_advice);
  if (stats_.overlong_tokens > 0 && census.tokens == 0) {
    return fmt::format("{} has no token of {} bytes or fewer; split it into words first", subject_,
                       format_count(longest_token));
  }
  if (census.highest_count == 0) {
    return fmt::format("{} is empty: it has no words{}; check that it is the corpus you meant",
                       subject_, census.tokens > 0 ? " but UNK" : "");
  }
  return fmt::format(
      "--min-count {} leaves the vocabulary empty: the commonest word of {} occurs {}; lower "
      "--min-count or use more text",
      options.min_count, subject_, counted(census.highest_count, "time"));
}

void CorpusDiagnostics::conclude(const Vocabulary& vocabulary, const LineCensus& lines,
                                 const Options& options, Observer& observer) const {
  const Census& census = vocabulary.census;
  const std::string lone_tokens = describe_lone_tokens(census, lines);
  if (vocabulary.words.empty()) {
    throw Error(why_empty(census, options) + (lone_tokens.empty() ? "" : ". Also, " + lone_tokens));
  }

  if (verified_files_ > 0) {
    observer.message(Level::info,
                     verified_files_ == 1
                         ? fmt::format("Archive verified: {} matches its checksum", verified_file_)
                         : fmt::format("Archives verified: {} files match their checksums",
                                       format_count(verified_files_)));
  }
  if (stats_.invalid_bytes > 0) {
    observer.message(Level::warning, fmt::format("replaced {} with U+FFFD, the first at {}",
                                                 counted(stats_.invalid_bytes, "invalid byte"),
                                                 first_invalid_.description()));
  }
  if (stats_.overlong_tokens > 0) {
    observer.message(Level::warning,
                     fmt::format("skipped {} of over {} bytes, the first in {}",
                                 counted(stats_.overlong_tokens, "token"),
                                 format_count(longest_token), first_overlong_.description()));
  }
  if (lacks_spaces()) {
    observer.message(Level::warning, fmt::format("{} {}", subject_, unsegmented_advice));
  }
  if (!lone_tokens.empty()) observer.message(Level::warning, lone_tokens);
  const bool split_here = stats_.bytes > 0 && options.tokenize == Tokenize::whitespace;
  const double punctuated = 100.0 * census.punctuated_tokens / census.tokens;
  if (split_here && punctuated > 3) {
    observer.message(Level::warning,
                     fmt::format("{} looks like raw prose: {:.0f}% of its tokens end in "
                                 "punctuation; --tokenize words drops it and lower-cases",
                                 subject_, punctuated));
  }
}

}  // namespace w2v
