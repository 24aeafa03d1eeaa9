#include "corpus/word_table.hpp"

#include <xxhash.h>

#include <algorithm>

namespace w2v {
namespace {

constexpr std::size_t first_table_capacity = 1024;
constexpr std::size_t slots_per_entry = 2;
constexpr std::uint64_t long_word_offset_bits = (std::uint64_t{1} << 48) - 1;

template <class T>
void double_buffer(Buffer<T>& buffer) {
  Buffer<T> larger(2 * buffer.size());
  std::copy_n(buffer.data(), buffer.size(), larger.data());
  buffer = std::move(larger);
}

}  // namespace

std::uint64_t WordKey::hash_long(std::string_view word) {
  return XXH3_64bits(word.data(), word.size());
}

WordTable::WordTable()
    : slots_(slots_per_entry * first_table_capacity),
      entries_(first_table_capacity),
      long_words_(4 * longest_token) {}

std::string_view WordTable::word(std::uint32_t id) const {
  const Entry& entry = entries_[id];
  if ((entry.high & WordKey::long_flag) == 0) {
    return {reinterpret_cast<const char*>(&entry), entry.high >> 56};
  }
  return {&long_words_[entry.high & long_word_offset_bits],
          (entry.high ^ WordKey::long_flag) >> 48};
}

std::uint64_t WordTable::hash(std::uint32_t id) const {
  const Entry& entry = entries_[id];
  const bool is_long = (entry.high & WordKey::long_flag) != 0;
  return WordKey::mix(entry.low, is_long ? entry.high & ~long_word_offset_bits : entry.high);
}

std::uint64_t WordTable::peak_bytes() const {
  // A buffer that has just doubled, and the old one beside it, are three times what they hold.
  return 3 * (size_ * (sizeof(Entry) + slots_per_entry * sizeof(std::uint32_t)) + long_words_size_);
}

std::uint32_t WordTable::insert(const WordKey& key) {
  if (size_ == entries_.size()) grow();
  slots_[slot_of(key)] = size_ + 1;
  entries_[size_] = {key.low, key.high, 0};
  if (key.word.size() > WordKey::longest_inline) {
    if (long_words_size_ + key.word.size() > long_words_.size()) double_buffer(long_words_);
    entries_[size_].high |= long_words_size_;
    long_words_size_ += key.word.copy(&long_words_[long_words_size_], key.word.size());
  }
  return size_++;
}

void WordTable::grow() {
  double_buffer(entries_);
  slots_ = Buffer<std::uint32_t>(slots_per_entry * entries_.size());
  for (std::uint32_t id = 0; id < size_; ++id) {
    std::size_t i = home_of(hash(id));
    while (slots_[i] != empty_slot) i = home_of(i + 1);
    slots_[i] = id + 1;
  }
}

}  // namespace w2v
