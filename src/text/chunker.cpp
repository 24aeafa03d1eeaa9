#include "text/chunker.hpp"

#include "text/japanese.hpp"
#include "text/unicode.hpp"

namespace w2v {
namespace {

/// Shortens `rest`, a separator at most and then an unfinished token, if that token is sure to be
/// skipped, so that text with no spaces needs no memory. Returns the number of bytes dropped.
std::size_t elide_overlong(std::string& rest) {
  constexpr std::size_t filler = longest_raw_token + 1;
  if (rest.size() <= filler + 32) return 0;
  // The last bytes stay, since they may yet turn out to hold a separator. So does the letter before
  // a mark, which decides whether it is one.
  const std::size_t head = first_character(rest).size;
  std::size_t tail = character_start(rest, rest.size() - 8);
  if (first_character(rest.substr(tail)).may_join) tail = character_start(rest, tail - 1);
  const std::size_t middle = tail - head;
  rest.replace(head, middle, filler, 'x');
  return middle - filler;
}

}  // namespace

// It sums in bytes, which vectorizes several times better than std::count.
std::uint64_t count_newlines(std::string_view text) {
  constexpr std::size_t most_at_once = 240;
  std::uint64_t total = 0;
  for (std::size_t i = 0; i < text.size(); i += most_at_once) {
    std::uint8_t count = 0;
    for (const char c : text.substr(i, most_at_once)) count += c == '\n';
    total += count;
  }
  return total;
}

bool Chunker::next(Chunk& chunk) {
  if (next_.last) return false;
  std::string text = std::move(chunk.text);  // keeps its size, so that resizing has little to clear
  const std::size_t carried = next_.text.size();
  text.resize(carried + step_);
  next_.text.copy(text.data(), carried);
  const std::size_t count = text_.fill(std::span(text).subspan(carried));
  text.resize(carried + count);

  next_.last = count < step_;
  const std::size_t cut = next_.last              ? text.size()
                          : mode_ == Tokenize::ja ? last_sentence_end(text)
                                                  : last_separator(text, mode_);
  std::string rest = text.substr(cut);
  text.resize(cut);
  if (next_.last) text += '\n';
  const std::size_t elided = mode_ == Tokenize::ja ? 0 : elide_overlong(rest);

  chunk = {std::move(text), next_.index, next_.last,
           next_.offset,    next_.line,  {.bytes = elided, .run_on_bytes = elided}};
  next_.text = std::move(rest);
  ++next_.index;
  next_.offset += cut + elided;
  next_.line += count_newlines(chunk.text);
  return true;
}

}  // namespace w2v
