// How much memory this process has, and how much more it can get.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>

namespace w2v {

/// The most memory that this process has had resident, since it began or the last reset.
std::uint64_t peak_memory();
void reset_peak_memory();

struct MemoryRoom {
  std::uint64_t most = UINT64_MAX;  ///< If every other program gave way, and swap were used up.
  std::uint64_t free = UINT64_MAX;  ///< As things stand.
  std::string_view limit;           ///< What sets `most`, such as "this machine".
};

/// What this process can take beyond what it has. `root` stands for "/".
MemoryRoom memory_room(const std::filesystem::path& root = "/");

}  // namespace w2v
