// Any bytes are unpacked or refused with an Error, the same from a file as from a slow pipe.
#include <array>

#include "io/unpack.hpp"
#include "support/plain_tokenizer.hpp"
#include "w2v/error.hpp"

namespace w2v::test {
namespace {

/// The documents' names and texts, or nothing if the bytes are refused.
std::optional<std::string> unpack_bytes(std::string_view bytes, bool as_file) {
  std::string output;
  const auto visit = [&](const Member& document, Lookahead& text) {
    output += document.name;
    std::array<char, 3000> buffer{};
    while (const std::size_t count = text.read(buffer)) {
      output.append(buffer.data(), count);
      if (output.size() > 100'000) throw Error("enough");
    }
  };
  const SeekableBytes file{bytes.size(), [&](std::uint64_t offset, std::span<char> buffer) {
                             return bytes.copy(buffer.data(), buffer.size(), offset);
                           }};
  MemoryStream stream(bytes, as_file ? bytes.size() : 61);
  try {
    Unpacker{visit, [](const Unreadable&) {}}.unpack(stream, as_file ? &file : nullptr, {"input"});
  } catch (const Error&) {
    return std::nullopt;
  }
  return output;
}

}  // namespace
}  // namespace w2v::test

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  if (w2v::test::unpack_bytes(bytes, true) != w2v::test::unpack_bytes(bytes, false)) std::abort();
  return 0;
}
