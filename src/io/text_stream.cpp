#include "io/text_stream.hpp"

#include <fmt/format.h>

#include "io/foreign.hpp"

namespace w2v {
namespace {

constexpr std::size_t text_sample_size = 4096;

/// Text has a stray control character at most, where one in nine random bytes is one. Escapes
/// colour logs, but one before a dollar sign only ever changes the character set.
bool has_many_controls(std::string_view head) {
  constexpr std::string_view usual = "\b\t\n\v\f\r\x1a\x1b\x1c\x1d\x1e\x1f";
  const std::size_t controls = std::ranges::count_if(
      head, [&](unsigned char c) { return c < ' ' && usual.find(c) == std::string_view::npos; });
  return controls * 100 > head.size() || head.find("\x1b$") != std::string_view::npos;
}

}  // namespace

TextStream::TextStream(Lookahead& bytes, const std::string& encoding, const std::string& name)
    : bytes_(bytes) {
  const std::string_view head = bytes.peek(text_sample_size);
  if (const ForeignFormat* foreign = ForeignFormat::of(head)) {
    throw Unreadable(fmt::format("{} is {}, not text{}", name, foreign->what,
                                 foreign->may_hold_data ? "; extract its text first" : ""));
  }
  const std::string_view marked = marked_encoding(head);
  encoding_ = marked.empty() ? encoding : marked;
  if (encoding_ == "UTF-8" || encoding_ == "utf-8") encoding_.clear();
  if (!encoding_.empty()) converted_.emplace(transcoder_.emplace(bytes, encoding_));

  const std::string_view start = text().peek(text_sample_size).substr(0, text_sample_size);
  if (has_many_controls(start)) {
    throw Unreadable(
        fmt::format("{} is a binary file, or text full of control bytes; if it is text, {}", name,
                    encoding_advice));
  }
  if (start.starts_with("\xef\xbb\xbf")) text().skip(mark_size_ = 3);
}

}  // namespace w2v
