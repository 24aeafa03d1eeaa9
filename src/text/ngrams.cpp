#include "text/ngrams.hpp"

namespace w2v {

std::vector<std::uint32_t> NgramRule::buckets_of(std::string_view word) const {
  std::vector<std::uint32_t> found;
  if (word == "</s>") return found;  // fastText's end of a line
  const std::string text = '<' + std::string(word) + '>';
  const auto continues = [&](std::size_t at) {
    return at < text.size() && (text[at] & 0xc0) == 0x80;
  };
  for (std::size_t start = 0; start < text.size(); ++start) {
    if (continues(start)) continue;
    std::uint32_t hash = 2'166'136'261;  // FNV-1a, but with each byte's sign extended
    for (std::size_t at = start, length = 1; at < text.size() && length <= longest; ++length) {
      do {
        hash =
            (hash ^ static_cast<std::uint32_t>(static_cast<std::int8_t>(text[at++]))) * 16'777'619;
      } while (continues(at));
      const bool is_bracket = length == 1 && (start == 0 || at == text.size());
      if (length >= shortest && !is_bracket) found.push_back(hash % buckets);
    }
  }
  return found;
}

}  // namespace w2v
