// Other encodings, turned into UTF-8.
#pragma once

#include <iconv.h>

#include <string>

#include "io/byte_stream.hpp"

namespace w2v {

/// The encoding that a byte-order mark at the start of `head` stands for, or nothing.
std::string_view marked_encoding(std::string_view head);

/// In bytes: 2 in UTF-16, 4 in UTF-32, and otherwise 1.
std::size_t code_unit_size(std::string encoding);

/// Throws UsageError unless `encoding` is empty or known to iconv.
void check_encoding(const std::string& encoding);

/// What is not valid in the encoding comes out as the byte 0xff, which is not valid in UTF-8
/// either, so that the tokenizer alone deals with damage.
class Transcoder final : public ByteStream {
 public:
  Transcoder(Lookahead& input, const std::string& encoding);
  Transcoder(const Transcoder&) = delete;
  Transcoder& operator=(const Transcoder&) = delete;
  ~Transcoder() override;

  std::size_t read(std::span<char> buffer) override;

 private:
  std::size_t convert(std::span<char> buffer);

  Lookahead& input_;
  iconv_t converter_;
  std::size_t code_unit_size_;
  std::string buffer_ = std::string(1 << 16, '\0');
  std::string_view converted_;  // and not yet read
};

}  // namespace w2v
