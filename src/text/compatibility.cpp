#include "text/compatibility.hpp"

#include <utf8proc.h>

#include <array>

#include "text/unicode.hpp"

namespace w2v {
namespace {

/// The longest decomposition has 18.
using Decomposition = std::array<utf8proc_int32_t, 20>;

Decomposition decomposition_of(char32_t code, int options) {
  Decomposition parts{};
  utf8proc_decompose_char(code, parts.data(), parts.size(),
                          static_cast<utf8proc_option_t>(UTF8PROC_DECOMPOSE | options), nullptr);
  return parts;
}

}  // namespace

std::string fold_compatible(std::string_view text) {
  std::string folded;
  folded.reserve(text.size());
  std::size_t copied = 0;
  for (std::size_t at = find_non_ascii(text, 0); at < text.size(); at = find_non_ascii(text, at)) {
    const Character next = first_character(text.substr(at));
    at += next.size;
    if (utf8proc_get_property(next.code)->decomp_seqindex == UINT16_MAX) continue;
    const Decomposition parts = decomposition_of(next.code, UTF8PROC_COMPAT);
    if (parts == decomposition_of(next.code, 0)) continue;
    folded += text.substr(copied, at - next.size - copied);
    for (std::size_t i = 0; parts[i] != 0; ++i) append_character(folded, parts[i]);
    copied = at;
  }
  return folded += text.substr(copied);
}

std::size_t FoldedStream::read(std::span<char> buffer) {
  if (taken_ == folded_.size()) {
    const std::string_view whole = whole_characters(text_);
    folded_ = fold_compatible(whole);
    taken_ = 0;
    text_.skip(whole.size());
  }
  const std::size_t count = folded_.copy(buffer.data(), buffer.size(), taken_);
  taken_ += count;
  return count;
}

}  // namespace w2v
