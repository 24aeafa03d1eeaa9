#include "io/spool.hpp"

#include <algorithm>
#include <cstring>

namespace w2v {

Extent Spool::append(std::string_view bytes) {
  const Extent extent{size_.fetch_add(bytes.size()), bytes.size()};
  const std::size_t head = part_in_memory(extent);
  if (head > 0) std::memcpy(&memory_[extent.offset], bytes.data(), head);
  if (head < bytes.size()) {
    if (const std::lock_guard lock(creating_file_); !file_) file_.emplace();
    file_->write(extent.offset + head - memory_.size(), bytes.substr(head));
  }
  return extent;
}

void Spool::read_bytes(std::uint64_t offset, std::span<char> bytes) const {
  const std::size_t head = part_in_memory({offset, bytes.size()});
  if (head > 0) std::memcpy(bytes.data(), &memory_[offset], head);
  if (head < bytes.size()) file_->read(offset + head - memory_.size(), bytes.subspan(head));
}

std::size_t Spool::part_in_memory(Extent extent) const {
  return extent.offset < memory_.size() ? std::min(extent.size, memory_.size() - extent.offset) : 0;
}

}  // namespace w2v
