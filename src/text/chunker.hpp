// Cuts a text into chunks that can be tokenized apart.
#pragma once

#include <cstdint>
#include <string>

#include "io/byte_stream.hpp"
#include "text/tokenizer.hpp"

namespace w2v {

struct Chunk {
  std::string text;
  std::uint64_t index = 0;
  bool last = false;
  /// Where it starts in the whole text.
  std::uint64_t offset = 0;
  std::uint64_t line = 1;
  /// What was found in bytes that `text` no longer has.
  TextStats left_out;
};

std::uint64_t count_newlines(std::string_view text);

/// Every chunk ends between two tokens, and the last with a line end.
class Chunker {
 public:
  /// Each chunk takes `step` more bytes from `text`.
  Chunker(ByteStream& text, Tokenize mode, std::size_t step)
      : text_(text), mode_(mode), step_(step) {}

  /// Overwrites `chunk`, or returns false after the last.
  bool next(Chunk& chunk);

 private:
  ByteStream& text_;
  Tokenize mode_;
  std::size_t step_;
  Chunk next_;  // its text is what was left over
};

}  // namespace w2v
