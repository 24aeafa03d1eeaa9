#include "train/host_memory.hpp"

#include <fmt/format.h>

#include "base/units.hpp"
#include "w2v/error.hpp"

namespace w2v {
namespace {

/// A word's rows in both tables.
std::uint64_t bytes_per_word(std::uint32_t dim) {
  return 2 * sizeof(float) * row_stride(dim);
}

/// Settings whose tables leave room for all else: the threads, and what is kept for each word.
std::string smaller_settings(std::uint64_t words, std::uint32_t dim, unsigned copies,
                             std::uint64_t room) {
  constexpr std::uint64_t other_bytes_per_word = 128;
  const std::uint64_t usable = room / 4 * 3 / copies;
  const std::uint64_t fewer_words = usable / (bytes_per_word(dim) + other_bytes_per_word);
  std::uint32_t lower_dim = dim / row_stride(1) * row_stride(1);
  while (lower_dim > 0 && words * (bytes_per_word(lower_dim) + other_bytes_per_word) > usable) {
    lower_dim -= row_stride(1);
  }
  if (fewer_words < 2) return "";
  return fmt::format("; {}--max-vocab {} would fit",
                     lower_dim > 0 ? fmt::format("--dim {} or ", lower_dim) : "", fewer_words);
}

}  // namespace

void check_host_memory(const WarmStart& start, const Options& options, unsigned copies,
                       Observer& observer, const MemoryRoom& room) {
  const std::uint64_t trained = start.roster().corpus_rows().size();
  const std::uint64_t words = start.roster().size();
  // With subwords a word also has a row of its own.
  const auto rows = [&](std::uint64_t count, std::uint64_t ngrams) {
    return start.ngrams() ? 3 * count + ngrams : 2 * count;
  };
  const std::uint64_t trained_ngrams = start.ngrams() ? start.ngrams()->buckets.size() : 0;
  const std::uint64_t needed = bytes_per_word(options.dim) / 2 *
                               (copies * rows(trained, trained_ngrams) +
                                (start.copies_tables() ? rows(words, start.most_ngram_rows()) : 0));
  if (needed <= room.free) return;

  const std::string need = fmt::format("{} words at dim {} need {} of memory", format_count(words),
                                       options.dim, format_bytes(needed));
  const std::string advice =
      !options.init.empty()
          ? "; start from fewer words, which w2v export --top N or --forget-after gives"
      : start.ngrams()
          ? fmt::format("; that counts {} n-grams, so lower --buckets, --dim or --max-vocab",
                        format_count(trained_ngrams))
          : smaller_settings(words, options.dim, copies, room.free);
  if (needed > room.most) {
    throw Error(
        fmt::format("{}, but {} leaves {}{}", need, room.limit, format_bytes(room.most), advice));
  }
  observer.message(Level::warning,
                   fmt::format("{}, and only {} is free, so the run may swap or be killed{}", need,
                               format_bytes(room.free), advice));
}

}  // namespace w2v
