// Walking over text that may not be UTF-8.
#pragma once

#include <utf8proc.h>

#include <string_view>

namespace w2v {

inline const utf8proc_uint8_t* unsigned_bytes(std::string_view text) {
  return reinterpret_cast<const utf8proc_uint8_t*>(text.data());
}

/// Calls `visit(bytes, code)` for each character. A byte that is not UTF-8 has a negative code.
template <class Visit>
void for_each_character(std::string_view text, Visit visit) {
  while (!text.empty()) {
    utf8proc_int32_t code = -1;
    const auto length = utf8proc_iterate(unsigned_bytes(text), std::ssize(text), &code);
    const std::string_view bytes = text.substr(0, length > 0 ? length : 1);
    visit(bytes, length > 0 ? code : -1);
    text.remove_prefix(bytes.size());
  }
}

}  // namespace w2v
