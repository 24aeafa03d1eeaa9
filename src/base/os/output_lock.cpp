#include "base/os/output_lock.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <xxhash.h>

#include <random>
#include <thread>

#include "base/os/atomic_file.hpp"
#include "w2v/error.hpp"

namespace w2v {
namespace {

/// The earliest time there is, unless it is a regular file.
std::filesystem::file_time_type time_written(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored)
             ? std::filesystem::last_write_time(path, ignored)
             : std::filesystem::file_time_type::min();
}

/// Returns the type that the call leaves, which for a query is that of a lock in the way.
int lock_bytes(const Descriptor& folder, int command, short type, off_t start, off_t length) {
  flock lock{.l_type = type, .l_whence = SEEK_SET, .l_start = start, .l_len = length};
  return ::fcntl(folder.get(), command, &lock) == 0 ? lock.l_type : F_UNLCK;
}

}  // namespace

// A folder opens only for reading, so it takes only shared locks. Each run takes one, and then asks
// whether there is another. Two that start together may see each other, so they try again.
OutputLock::OutputLock(const std::filesystem::path& path)
    : path_(path), written_(time_written(path)) {
  const std::filesystem::path target = std::filesystem::absolute(target_of(path));
  folder_ = Descriptor(::open(target.parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  const std::string name = target.filename();
  const auto byte = static_cast<off_t>(XXH3_64bits(name.data(), name.size()) >> 2);
  for (int tries = 0; tries < 4; ++tries) {
    lock_bytes(folder_, F_OFD_SETLK, F_RDLCK, byte, 1);
    if (lock_bytes(folder_, F_OFD_GETLK, F_WRLCK, byte, 1) == F_UNLCK) return;
    lock_bytes(folder_, F_OFD_SETLK, F_UNLCK, byte, 1);
    std::this_thread::sleep_for(std::chrono::microseconds(std::random_device{}() % 10'000));
  }
  throw Error(fmt::format("another run is writing {}; wait for it, or choose another name with -o",
                          path.string()));
}

// Closing would not be enough, if a forked child has the descriptor too.
OutputLock::~OutputLock() {
  if (folder_) lock_bytes(folder_, F_OFD_SETLK, F_UNLCK, 0, 0);
}

void OutputLock::check_untouched() const {
  const std::filesystem::file_time_type written = time_written(path_);
  if (written == written_ || written == std::filesystem::file_time_type::min()) return;
  throw Error(fmt::format("{} was written by something else during this run, and would be lost",
                          path_.string()));
}

}  // namespace w2v
