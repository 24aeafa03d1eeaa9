// Keeps two runs from writing one file.
#pragma once

#include <filesystem>

#include "base/os/file.hpp"

namespace w2v {

/// The lock is the kernel's, on one byte of the file's folder, which the file's name picks. So the
/// file need not exist, nothing is written, and the lock ends with its process however that ends.
class OutputLock {
 public:
  /// Throws if another holds it, in this process or any other on this machine.
  explicit OutputLock(const std::filesystem::path& path);
  OutputLock(OutputLock&&) = default;
  ~OutputLock();

  /// Throws if the file was written after the lock was taken. A run on another machine can do
  /// that, since a network file system does not pass on a folder's locks.
  void check_untouched() const;

 private:
  std::filesystem::path path_;
  std::filesystem::file_time_type written_;
  Descriptor folder_;
};

}  // namespace w2v
