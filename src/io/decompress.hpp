// gzip and zstd. libarchive would skip the CRC of the one, and refuse the long windows of the
// other.
#pragma once

#include <memory>
#include <string>

#include "io/byte_stream.hpp"

namespace w2v {

class Decompressor : public ByteStream {
 public:
  /// Once the end is reached: whether every member had a checksum. One that is wrong throws.
  virtual bool verified() const = 0;
};

/// The decompressed bytes of all the members of `input`, or null if it starts like neither
/// format. `name` is for errors.
std::unique_ptr<Decompressor> open_compressed(Lookahead& input, const std::string& name);

}  // namespace w2v
