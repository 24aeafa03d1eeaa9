// Users' bytes, made fit for a message, a terminal or a file. They need not be UTF-8.
#pragma once

#include <utf8proc.h>

#include <span>
#include <string>
#include <string_view>

#include "w2v/error.hpp"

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

/// Writes as %XX each byte that is not UTF-8, and each of the ASCII characters in `also`.
std::string percent_escaped(std::string_view text, std::string_view also = {});
/// Undoes `percent_escaped`, if `also` held the percent sign.
std::string percent_unescaped(std::string_view text);

/// For a message: in quotes, valid UTF-8, on one line, and cut short if it is long.
std::string in_quotes(std::string_view text);

/// For a message: "'a', 'b', 'c'", or the first of many.
std::string quoted_list(std::span<const std::string> texts);

/// For a message: "1 row", "2,000 rows".
std::string count_of(std::size_t count, std::string_view noun);

/// `text` as a terminal may be given it. Control characters and bytes that are not UTF-8 become
/// \xNN, and characters that reorder or break a line become \uNNNN. The ASCII characters in `kept`
/// stay as they are.
std::string printable(std::string_view text, std::string_view kept = {});
/// The same for JSON text, whose value does not change.
std::string printable_json(std::string_view json);

/// One word of a command line, as the user's shell reads it. It is printable.
std::string shell_quoted(std::string_view word);
/// The same for a command's first word.
std::string shell_quoted_program(std::string_view name);

enum class Shell { posix, cmd, powershell };
/// Whose rules those two follow from now on. The library leaves it at `posix`.
void quote_for(Shell shell);

/// `text` as the content of an XML element. Control characters are written as `printable` does.
std::string escape_markup(std::string_view text);

/// Insertions, deletions, substitutions and swaps of neighbours that turn `a` into `b`.
std::size_t edit_distance(std::u32string_view a, std::u32string_view b);

/// The one of `names` that `typed` is most likely a slip for, or nothing if none is close.
std::string_view closest_name(std::string_view typed, std::span<const std::string_view> names);

/// For a message: an option whose name is not known until it runs. See `W2V_FLAG`.
std::string flag(std::string_view name, std::string_view value = {});

}  // namespace w2v
