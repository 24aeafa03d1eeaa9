// From the bytes of a file to the texts in it. Formats are told by content, never by name.
#pragma once

#include <functional>
#include <stop_token>
#include <string>

#include "io/byte_stream.hpp"
#include "io/zip.hpp"

namespace w2v {

/// One text: a file, or a member of a zip.
struct Document {
  std::string name;
  std::string encoding;  ///< What it is converted from. Empty if it is taken as UTF-8.
};

struct Unpacker {
  std::string encoding;  ///< Of documents with no byte-order mark.
  /// Gets each document in order, as unchecked UTF-8, and must read it to its end.
  std::function<void(const Document&, ByteStream&)> visit;
  std::stop_token stop;

  /// Returns whether checksums vouched for all that was visited, and throws for what is not text.
  /// `seekable` gives the same bytes as `stream`, if they can be had that way.
  bool unpack(ByteStream& stream, const SeekableBytes* seekable, const std::string& name,
              unsigned depth = 0) const;

 private:
  void unpack_zip(const SeekableBytes& bytes, const std::string& name, unsigned depth) const;
  void unpack_zip_stream(Lookahead& input, const std::string& name, unsigned depth) const;
  void unpack_text(Lookahead& input, const std::string& name, unsigned depth) const;
};

}  // namespace w2v
