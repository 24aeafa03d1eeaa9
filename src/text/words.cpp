#include "text/words.hpp"

#include <cstdlib>
#include <memory>

#include "base/utf8.hpp"
#include "text/tokenizer.hpp"

namespace w2v {
namespace {

std::string normalized_word(std::string_view word, int options,
                            utf8proc_custom_func first = nullptr) {
  utf8proc_uint8_t* result = nullptr;
  const auto length = utf8proc_map_custom(unsigned_bytes(word), std::ssize(word), &result,
                                          static_cast<utf8proc_option_t>(options | UTF8PROC_STABLE),
                                          first, nullptr);
  const std::unique_ptr<void, void (*)(void*)> owner(result, std::free);
  if (length < 0) return std::string(word);
  return {reinterpret_cast<const char*>(result), static_cast<std::size_t>(length)};
}

}  // namespace

bool is_utf8(std::string_view text) {
  return first_invalid(text) == text.size();
}

std::u32string code_points(std::string_view text) {
  std::u32string codes;
  for_each_character(text, [&](std::string_view, int code) {
    codes += code < 0 ? U'\ufffd' : static_cast<char32_t>(code);
  });
  return codes;
}

std::string composed(std::string_view word) {
  return normalized_word(word, UTF8PROC_COMPOSE);
}

std::string decomposed(std::string_view word) {
  return normalized_word(word, UTF8PROC_DECOMPOSE);
}

std::string compatible(std::string_view word) {
  return normalized_word(word, UTF8PROC_COMPOSE | UTF8PROC_COMPAT);
}

std::string case_folded(std::string_view word) {
  if (is_ascii(word)) {
    std::string folded(word);
    for (char& c : folded) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    return folded;
  }
  // Upper case comes first because gensim compares in it, where a dotless i equals an i.
  return normalized_word(word, UTF8PROC_COMPOSE | UTF8PROC_CASEFOLD,
                         [](utf8proc_int32_t code, void*) { return utf8proc_toupper(code); });
}

}  // namespace w2v
