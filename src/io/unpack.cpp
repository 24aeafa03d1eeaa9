#include "io/unpack.hpp"

#include <fmt/format.h>

#include "io/decompress.hpp"
#include "io/file_list.hpp"
#include "io/spool.hpp"
#include "io/stop.hpp"

namespace w2v {
namespace {

constexpr unsigned deepest_nesting = 4;

bool is_hidden_path(const std::filesystem::path& path) {
  return std::any_of(path.begin(), path.end(), is_hidden_name);
}

SeekableBytes copied_to(Spool& copy, Lookahead& input, const std::stop_token& stop) {
  for (std::string_view bytes; !(bytes = input.peek()).empty(); input.skip(bytes.size())) {
    throw_if_stopped(stop);
    copy.append(bytes);
  }
  return {copy.size(), [&copy](std::uint64_t offset, std::span<char> buffer) {
            copy.read(offset, buffer);
            return buffer.size();
          }};
}

}  // namespace

bool Unpacker::unpack(ByteStream& stream, const SeekableBytes* seekable, const Member& file,
                      unsigned depth) const {
  if (depth > deepest_nesting) {
    throw Error(fmt::format("{} is packed more than {} times over; unpack it first", file.name,
                            deepest_nesting));
  }
  Lookahead input(stream);
  const Member inner{file.name, file.path, true};
  if (const auto decompressor = open_compressed(input, file.name)) {
    return unpack(*decompressor, nullptr, inner, depth + 1) || decompressor->verified();
  }
  const std::string_view head = input.peek(512);
  const ArchiveFormat* const format = ArchiveFormat::of(head);
  if (format == nullptr) {
    try {
      visit(file, input);
    } catch (const Unreadable&) {
      // Damage can decode to garbage well before a checksum fails, and that is the better error.
      if (file.packed) drain(input, 16 << 20);
      throw;
    }
    return false;
  }

  const bool checked = format->has_checksums(head);
  std::optional<Spool> copy;
  SeekableBytes bytes;
  const bool seeks = format->kind == ArchiveFormat::indexed;
  if (seeks)
    bytes = seekable != nullptr ? *seekable : copied_to(copy.emplace(1 << 20), input, stop);
  Archive archive(*format, input, seeks ? &bytes : nullptr, file.name);
  if (format->kind != ArchiveFormat::stream) return unpack_members(archive, file, depth) || checked;
  if (!archive.next_member()) return checked;
  const bool verified = unpack(archive, nullptr, inner, depth + 1);
  drain(archive);
  archive.next_member();
  return verified || checked;
}

bool Unpacker::unpack_members(Archive& archive, const Member& file, unsigned depth) const {
  bool verified = true;
  while (const auto path = archive.next_member()) {
    throw_if_stopped(stop);
    if (*path == "[Content_Types].xml" || *path == "mimetype" || *path == "_rels/.rels") {
      throw Unreadable(file.name +
                       " is an office document or e-book; save it as plain text or CSV");
    }
    if (is_hidden_path(*path)) continue;
    try {
      const Member member{fmt::format("{} in {}", *path, file.name), *path, true};
      verified = unpack(archive, nullptr, member, depth + 1) && verified;
    } catch (const Unreadable& unreadable) {
      drain(archive);
      skip(unreadable);
    }
  }
  return verified;
}

void Unpacker::drain(ByteStream& stream, std::uint64_t most) const {
  std::string buffer(1 << 16, '\0');
  for (std::uint64_t done = 0, size = 1; size > 0 && done < most; done += size) {
    throw_if_stopped(stop);
    size = stream.read(buffer);
  }
}

}  // namespace w2v
