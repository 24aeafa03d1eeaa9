#include "io/documents.hpp"

#include <fmt/format.h>

#include <array>

#include "io/decompress.hpp"
#include "io/spool.hpp"
#include "io/stop.hpp"
#include "io/transcode.hpp"
#include "w2v/error.hpp"

namespace w2v {
namespace {

using namespace std::string_view_literals;

constexpr unsigned deepest_nesting = 4;
constexpr std::size_t sample_size = 4096;

struct ForeignFormat {
  std::size_t offset;
  std::string_view signature;
  std::string_view what;
  std::string_view advice;
};

constexpr std::string_view untar = "unpack it, or pipe `tar -xOf FILE` in and give - as the corpus";
constexpr std::string_view extract = "extract its text first";
constexpr std::string_view leave_out = "leave it out of the corpus";
constexpr auto foreign_formats = std::to_array<ForeignFormat>({
    {257, "ustar\0"sv, "a tar archive", untar},
    {257, "ustar  \0"sv, "a tar archive", untar},
    {0, "7z\xbc\xaf\x27\x1c", "a 7z archive", "unpack it first"},
    {0, "Rar!\x1a\x07", "a RAR archive", "unpack it first"},
    {0, "\x04\x22\x4d\x18", "an LZ4 archive", "unpack it first"},
    {0, "LZIP\x01", "an lzip archive", "unpack it first"},
    {0, "\x1f\x9d", "a .Z archive", "unpack it first"},
    {0, "%PDF-", "a PDF document", extract},
    {0, "{\\rtf1", "an RTF document", extract},
    {0, "\xd0\xcf\x11\xe0", "an office document", extract},
    {0, "PAR1\x15", "a Parquet table", extract},
    {0, "SQLite format 3\0"sv, "an SQLite database", extract},
    {0, "\x89PNG", "a PNG image", leave_out},
    {0, "\xff\xd8\xff", "a JPEG image", leave_out},
    {0, "\177ELF", "a program", leave_out},
});

void refuse_foreign_format(std::string_view head, const std::string& name) {
  for (const auto& [offset, signature, what, advice] : foreign_formats) {
    if (offset < head.size() && head.substr(offset).starts_with(signature)) {
      throw Error(fmt::format("{} is {}, not text; {}", name, what, advice));
    }
  }
}

/// Text has a stray control character at most. One in nine random bytes is one.
bool looks_binary(std::string_view head) {
  head = head.substr(0, sample_size);
  const std::size_t controls = std::count_if(head.begin(), head.end(), [](unsigned char c) {
    return c < ' ' && "\b\t\n\v\f\r\x1a\x1b\x1c\x1d\x1e\x1f"sv.find(c) == std::string_view::npos;
  });
  return controls * 100 > head.size();
}

/// A damaged archive can decode to garbage well before a checksum fails. Reading on a little lets
/// it throw the better error.
void provoke_checksum(Lookahead& input) {
  constexpr std::size_t most = 16 << 20;
  for (std::size_t done = 0, size = 1; size > 0 && done < most; done += size) {
    size = input.peek().size();
    input.skip(size);
  }
}

}  // namespace

bool Unpacker::unpack(ByteStream& stream, const SeekableBytes* seekable, const std::string& name,
                      unsigned depth) const {
  if (depth > deepest_nesting) {
    throw Error(fmt::format("{} is packed more than {} times over; unpack it first", name,
                            deepest_nesting));
  }
  Lookahead input(stream);
  if (const auto decompressor = open_compressed(input, name)) {
    return unpack(*decompressor, nullptr, name, depth + 1) || decompressor->verified();
  }
  const std::string_view head = input.peek(sample_size);
  if (!ZipReader::starts(head)) {
    refuse_foreign_format(head, name);
    unpack_text(input, name, depth);
    return false;
  }
  if (seekable != nullptr) {
    unpack_zip(*seekable, name, depth);
  } else {
    unpack_zip_stream(input, name, depth);
  }
  return true;
}

void Unpacker::unpack_zip(const SeekableBytes& bytes, const std::string& name,
                          unsigned depth) const {
  ZipReader zip(bytes, name);
  while (const auto member = zip.next_member()) {
    unpack(zip, nullptr, fmt::format("{} in {}", *member, name), depth + 1);
  }
}

/// A zip's directory is at its end, so one that cannot seek is copied first.
void Unpacker::unpack_zip_stream(Lookahead& input, const std::string& name, unsigned depth) const {
  Spool copy(1 << 20);
  for (std::string_view bytes; !(bytes = input.peek()).empty(); input.skip(bytes.size())) {
    throw_if_stopped(stop);
    copy.append(bytes);
  }
  const auto read = [&](std::uint64_t offset, std::span<char> buffer) {
    copy.read(offset, buffer);
    return buffer.size();
  };
  unpack_zip({copy.size(), read}, name, depth);
}

void Unpacker::unpack_text(Lookahead& input, const std::string& name, unsigned depth) const {
  const std::string_view marked = marked_encoding(input.peek(sample_size));
  Document document{name, marked.empty() ? encoding : std::string(marked)};
  if (document.encoding == "UTF-8" || document.encoding == "utf-8") document.encoding.clear();

  const auto visit_if_text = [&](Lookahead& text) {
    if (!looks_binary(text.peek(sample_size))) return visit(document, text);
    if (depth > 0) provoke_checksum(input);
    throw Error(name +
                " is a binary file, not text; leave it out or, if it is UTF-16 with no byte-order "
                "mark, give --encoding UTF-16LE");
  };
  if (document.encoding.empty()) return visit_if_text(input);
  Transcoder transcoder(input, document.encoding);
  Lookahead converted(transcoder);
  visit_if_text(converted);
}

}  // namespace w2v
