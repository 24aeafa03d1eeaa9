#include "base/os/temporary_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <linux/magic.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "w2v/error.hpp"

namespace w2v {
namespace {

bool is_in_memory(const char* folder) {
  struct statfs status {};
  return ::statfs(folder, &status) == 0 && status.f_type == TMPFS_MAGIC;
}

std::filesystem::path temporary_folder() {
  const char* chosen = std::getenv("TMPDIR");
  if (chosen != nullptr && *chosen != '\0') return chosen;
  return is_in_memory("/tmp") && ::access("/var/tmp", W_OK) == 0 ? "/var/tmp" : "/tmp";
}

int create_without_name(const std::filesystem::path& folder) {
  int fd = ::open(folder.c_str(), O_TMPFILE | O_EXCL | O_RDWR | O_CLOEXEC, 0600);
  if (fd >= 0) return fd;
  std::string name = folder / "w2v-XXXXXX";  // for file systems without O_TMPFILE, such as NFS
  fd = ::mkostemp(name.data(), O_CLOEXEC);
  if (fd >= 0) ::unlink(name.c_str());
  return fd;
}

}  // namespace

TemporaryFile::TemporaryFile() : folder_(temporary_folder()), file_(create_without_name(folder_)) {
  if (!file_) fail("create");
}

void TemporaryFile::write(std::uint64_t offset, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::pwrite(file_.get(), bytes.data(), bytes.size(), offset);
    if (written >= 0) {
      bytes.remove_prefix(static_cast<std::size_t>(written));
      offset += static_cast<std::uint64_t>(written);
    } else if (errno != EINTR) {
      fail("write");
    }
  }
}

void TemporaryFile::read(std::uint64_t offset, std::span<char> bytes) const {
  if (read_at(file_, offset, bytes, folder_) != bytes.size()) {
    errno = EIO;
    fail("read");
  }
}

void TemporaryFile::fail(std::string_view action) const {
  const std::string reason = std::generic_category().message(errno);
  throw Error(fmt::format("cannot {} a temporary file in {}: {}; set TMPDIR to a folder with room",
                          action, folder_.string(), reason));
}

}  // namespace w2v
