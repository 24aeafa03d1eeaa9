// Memory, straight from the operating system.
#pragma once

#include <cstddef>

namespace w2v {

/// Zeroed, page-aligned memory, advised for huge pages. Throws an Error that gives the size.
void* allocate_pages(std::size_t bytes);
void free_pages(void* address, std::size_t bytes) noexcept;

}  // namespace w2v
