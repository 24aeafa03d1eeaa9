// Disk space that cannot be left behind.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string_view>

#include "base/os/file.hpp"

namespace w2v {

/// A file with no name, which the system reclaims however the process ends. It lies in TMPDIR, or
/// else in /tmp, or in /var/tmp where /tmp is itself memory. Threads may use it at once.
class TemporaryFile {
 public:
  TemporaryFile();

  void write(std::uint64_t offset, std::string_view bytes);
  void read(std::uint64_t offset, std::span<char> bytes) const;

 private:
  [[noreturn]] void fail(std::string_view action) const;

  std::filesystem::path folder_;
  Descriptor file_;
};

}  // namespace w2v
