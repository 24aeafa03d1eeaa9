#include "base/os/pages.hpp"

#include <sys/mman.h>

#include <cstdint>

#include "base/units.hpp"
#include "w2v/error.hpp"

namespace w2v {
namespace {

constexpr std::size_t huge_page = 2 << 20;

/// Arrays of a huge page or more take whole ones.
std::size_t mapped_size(std::size_t bytes) {
  return bytes < huge_page ? bytes : (bytes + huge_page - 1) / huge_page * huge_page;
}

char* map_pages(std::size_t bytes) {
  void* address =
      ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (address == MAP_FAILED) throw Error("out of memory: cannot allocate " + format_bytes(bytes));
  return static_cast<char*>(address);
}

}  // namespace

void* allocate_pages(std::size_t bytes) {
  if (bytes == 0) return nullptr;
  if (bytes < huge_page) return map_pages(bytes);

  // Map one huge page too many, and trim both ends to a boundary.
  const std::size_t size = mapped_size(bytes);
  char* start = map_pages(size + huge_page);
  const std::size_t lead = -reinterpret_cast<std::uintptr_t>(start) % huge_page;
  if (lead > 0) ::munmap(start, lead);
  ::munmap(start + lead + size, huge_page - lead);
  ::madvise(start + lead, size, MADV_HUGEPAGE);
  return start + lead;
}

void free_pages(void* address, std::size_t bytes) noexcept {
  if (address != nullptr) ::munmap(address, mapped_size(bytes));
}

}  // namespace w2v
