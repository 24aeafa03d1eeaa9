// Archives, made in memory by the formats' own libraries.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace w2v::test {

std::string gzip(std::string_view bytes);
std::string bzip2(std::string_view bytes);
std::string xz(std::string_view bytes, bool checksum = true);
std::string zstd(std::string_view bytes, bool checksum = true);

struct ZipMember {
  std::string name;
  std::string bytes;
  bool deflated = true;
};

std::string zip(const std::vector<ZipMember>& members);

}  // namespace w2v::test
