// Archives, made in memory by the formats' own libraries.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace w2v::test {

std::string gzip(std::string_view bytes);
std::string zstd(std::string_view bytes, bool checksum = true);
/// `filter` is "bzip2", "xz", "lz4" or "lzip".
std::string compressed(const char* filter, std::string_view bytes);

/// A name that ends in a slash is a folder.
struct ArchiveMember {
  std::string name;
  std::string bytes;
  bool deflated = true;  ///< In a zip, and if those before it are.
};

std::string zip(const std::vector<ArchiveMember>& members);
std::string tar(const std::vector<ArchiveMember>& members);
std::string seven_zip(const std::vector<ArchiveMember>& members);

}  // namespace w2v::test
