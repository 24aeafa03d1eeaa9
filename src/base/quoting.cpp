#include "base/quoting.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "base/units.hpp"
#include "base/utf8.hpp"

namespace w2v {

std::string percent_escaped(std::string_view text, std::string_view also) {
  std::string escaped;
  for_each_character(text, [&](std::string_view bytes, int code) {
    if (code < 0 || also.find(bytes[0]) != std::string_view::npos) {
      escaped += fmt::format("%{:02X}", static_cast<unsigned char>(bytes[0]));
    } else {
      escaped += bytes;
    }
  });
  return escaped;
}

std::string percent_unescaped(std::string_view text) {
  std::string plain;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char* digits = text.data() + i + 1;
    unsigned char byte = 0;
    if (text[i] == '%' && i + 2 < text.size() &&
        std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2) {
      plain += static_cast<char>(byte);
      i += 2;
    } else {
      plain += text[i];
    }
  }
  return plain;
}

std::string in_quotes(std::string_view text) {
  constexpr std::size_t longest = 60;
  std::size_t end = std::min(text.size(), longest);
  while (end < text.size() && end > longest - 3 && (text[end] & 0xc0) == 0x80) --end;
  return fmt::format("'{}{}'", percent_escaped(text.substr(0, end), {"\0\n\r", 3}),
                     end < text.size() ? "..." : "");
}

std::string quoted_list(std::span<const std::string> texts) {
  constexpr std::size_t most = 20;
  std::string list;
  for (const std::string& text : texts.first(std::min(most, texts.size()))) {
    list.append(list.empty() ? "" : ", ").append(in_quotes(text));
  }
  if (texts.size() > most) list += " and " + format_count(texts.size() - most) + " more";
  return texts.empty() ? "nothing" : list;
}

std::string count_of(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", format_count(count), noun, count == 1 ? "" : "s");
}

}  // namespace w2v
