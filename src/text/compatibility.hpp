// The first half of NFKC: full-width letters, half-width kana, ligatures and the like become their
// plain forms. It comes before tokens are found, since it can make spaces and punctuation. The
// tokenizer's NFC is the second half.
#pragma once

#include <string>

#include "io/byte_stream.hpp"

namespace w2v {

/// Invalid bytes stay as they are.
std::string fold_compatible(std::string_view text);

class FoldedStream final : public ByteStream {
 public:
  explicit FoldedStream(Lookahead& text) : text_(text) {}

  std::size_t read(std::span<char> buffer) override;

 private:
  Lookahead& text_;
  std::string folded_;
  std::size_t taken_ = 0;
};

}  // namespace w2v
