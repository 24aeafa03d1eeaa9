#include "model/phrases.hpp"

#include <xxhash.h>

#include <bit>

namespace w2v {

PhraseSet::PhraseSet(std::span<const std::string_view> phrases)
    : index_(phrases), filter_(std::bit_ceil(32 * phrases.size())) {
  for (const std::string_view phrase : phrases) filter_[bit_of(phrase)] = true;
}

std::size_t PhraseSet::bit_of(std::string_view text) const {
  return XXH3_64bits(text.data(), text.size()) & (filter_.size() - 1);
}

}  // namespace w2v
