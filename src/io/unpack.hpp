// The one way to open a user's file: from its bytes to the files that are packed in it. Formats are
// told by content, never by name.
#pragma once

#include <functional>
#include <stop_token>
#include <string>

#include "io/archive.hpp"
#include "io/foreign.hpp"

namespace w2v {

/// A file that is neither compressed nor an archive.
struct Member {
  std::string name;  ///< For messages: "a.txt in b.zip".
  std::string path;  ///< In its archive. Empty if it is in none.
  bool packed = false;
};

struct Unpacker {
  /// Gets each in order, but for hidden ones. It may throw Unreadable.
  std::function<void(const Member&, Lookahead&)> visit;
  /// Gets what is Unreadable inside an archive, after which the next member is read.
  std::function<void(const Unreadable&)> skip;
  std::stop_token stop;

  /// Returns whether checksums vouched for all that was visited. `seekable` gives the same bytes as
  /// `stream`, if they can be had that way.
  bool unpack(ByteStream& stream, const SeekableBytes* seekable, const Member& file,
              unsigned depth = 0) const;

 private:
  bool unpack_members(Archive& archive, const Member& file, unsigned depth) const;
  void drain(ByteStream& stream, std::uint64_t most = UINT64_MAX) const;
};

}  // namespace w2v
