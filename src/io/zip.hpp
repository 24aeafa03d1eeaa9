// Zip archives, zip64 among them.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "io/byte_stream.hpp"

struct zip;
struct zip_file;

namespace w2v {

/// Bytes that can be read in any order, as a zip's must be.
struct SeekableBytes {
  std::uint64_t size = 0;
  /// Gets only ranges that lie within `size`, and returns how many bytes it read.
  std::function<std::size_t(std::uint64_t offset, std::span<char> buffer)> read;
};

/// A stream of one member at a time. Reaching a member's end checks its size and CRC.
class ZipReader final : public ByteStream {
 public:
  static bool starts(std::string_view head);

  /// `name` is for errors.
  ZipReader(SeekableBytes bytes, std::string name);
  ~ZipReader() override;

  /// Moves to the next member that is neither a folder, a link nor hidden, and gives its path.
  std::optional<std::string> next_member();
  std::size_t read(std::span<char> buffer) override;

 private:
  struct Source;

  void open_member(std::uint64_t index);
  [[noreturn]] void fail(std::string_view symptom) const;

  std::string name_;
  std::unique_ptr<Source> source_;
  std::unique_ptr<::zip, void (*)(::zip*)> archive_;
  std::unique_ptr<::zip_file, int (*)(::zip_file*)> member_;
  std::string member_name_;
  std::uint64_t member_bytes_left_ = 0;
  std::int64_t next_index_ = 0;
};

}  // namespace w2v
