#include "io/source.hpp"

#include <algorithm>

#include "base/buffer.hpp"
#include "base/os/file.hpp"
#include "base/units.hpp"
#include "io/decompress.hpp"
#include "io/transcode.hpp"

namespace w2v {
namespace {

class SourceStream final : public ByteStream {
 public:
  explicit SourceStream(const Source& source) : rest_(source.bytes) {}

  std::size_t read(std::span<char> buffer) override {
    const std::size_t count = rest_.copy(buffer.data(), buffer.size());
    rest_.remove_prefix(count);
    return count;
  }

 private:
  std::string_view rest_;
};

/// All of `decoded`, which is made from `source`.
Source read_whole(ByteStream& decoded, const Source& source) {
  constexpr std::size_t step = 1 << 20;
  // Vectors seldom shrink to a quarter, and pages that are never touched cost nothing.
  const auto bytes = std::make_shared<Buffer<char>>(4 * source.bytes.size());
  std::size_t size = 0;
  for (std::size_t count = 1; count > 0; size += count) {
    if (size == bytes->size()) {
      Buffer<char> larger(2 * size);
      std::copy_n(bytes->data(), size, larger.data());
      *bytes = std::move(larger);
    }
    try {
      count = decoded.read(bytes->span().subspan(size, std::min(step, bytes->size() - size)));
    } catch (const Error& error) {
      throw Error(fmt::format("{} (at unpacked byte {})", error.what(), format_count(size)));
    }
  }
  return {source.path, {bytes->data(), size}, bytes};
}

void refuse_archives(const Source& source) {
  const bool is_tar = source.bytes.size() > 512 && source.bytes.substr(257, 5) == "ustar" &&
                      source.bytes[256] == '\0';
  if (is_tar || source.bytes.starts_with("PK\x03\x04")) {
    source.fail("this is a {} archive; unpack it, and name one of its files",
                is_tar ? "tar" : "zip");
  }
}

}  // namespace

Source open_source(const std::filesystem::path& path) {
  const auto file = std::make_shared<const MappedFile>(path);
  Source source{path, file->bytes(), file};
  SourceStream stream(source);
  Lookahead input(stream);
  if (const auto unpacked = open_compressed(input, source.name())) {
    source = read_whole(*unpacked, source);
  }
  refuse_archives(source);
  return source;
}

Source as_utf8(const Source& source) {
  const std::string encoding(marked_encoding(source.bytes));
  if (encoding.empty() || encoding == "UTF-8") return source;
  SourceStream stream(source);
  Lookahead input(stream);
  Transcoder converted(input, encoding);
  return read_whole(converted, source);
}

}  // namespace w2v
