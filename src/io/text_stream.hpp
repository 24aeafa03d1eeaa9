// A file as text.
#pragma once

#include <optional>
#include <string>

#include "io/transcode.hpp"

namespace w2v {

/// What to do about text that is not in the encoding it was taken for. Encodings are never guessed.
inline constexpr std::string_view encoding_advice =
    "name its encoding with --encoding, such as WINDOWS-1252, WINDOWS-1251, CP932, EUC-JP, "
    "ISO-2022-JP, GB18030, BIG5, EUC-KR or UTF-16LE";

/// Unchecked UTF-8, with no byte-order mark.
class TextStream {
 public:
  /// `encoding` is for bytes with no mark. Throws Unreadable, with `name`, for what is not text.
  TextStream(Lookahead& bytes, const std::string& encoding, const std::string& name);

  Lookahead& text() { return converted_ ? *converted_ : bytes_; }
  /// What it is converted from. Empty if it is taken as UTF-8.
  const std::string& encoding() const { return encoding_; }
  std::size_t mark_size() const { return mark_size_; }

 private:
  Lookahead& bytes_;
  std::string encoding_;
  std::size_t mark_size_ = 0;
  std::optional<Transcoder> transcoder_;
  std::optional<Lookahead> converted_;
};

}  // namespace w2v
