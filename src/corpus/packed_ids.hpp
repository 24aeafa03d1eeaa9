// Word ids in 16-bit units, in the manner of UTF-16. The common words take one unit. The others
// take a lead and a trail, and no trail looks like a lead or a line end.
#pragma once

#include <cstdint>

#include "corpus/corpus_data.hpp"

namespace w2v::packed {

using Unit = std::uint16_t;

constexpr Unit first_lead = 0xe000;
constexpr Unit line_end = 0xffff;
constexpr unsigned trail_bits = 15;
constexpr std::uint32_t id_limit = (line_end - first_lead) << trail_bits;

inline bool is_lead(Unit unit) {
  return static_cast<Unit>(unit - first_lead) < line_end - first_lead;
}

/// An id's units, ready to be written without a branch.
struct Code {
  Unit first = 0;
  Unit second = 0;
  std::uint32_t size = 0;

  static Code of(std::uint32_t id) {
    const bool pair = id >= first_lead;
    return {static_cast<Unit>(pair ? first_lead + (id >> trail_bits) : id),
            static_cast<Unit>(id % (1U << trail_bits)), 1U + pair};
  }

  /// Needs room for two units, and returns the end of those that count.
  Unit* write(Unit* out) const {
    out[0] = first;
    out[1] = second;
    return out + size;
  }
};

/// Reads an id or EncodedCorpus::line_end, and moves past it.
inline std::uint32_t read(const Unit*& in) {
  const Unit unit = *in++;
  if (unit < first_lead) [[likely]] {
    return unit;
  }
  if (unit == line_end) return EncodedCorpus::line_end;
  return (unit - first_lead) << trail_bits | *in++;
}

}  // namespace w2v::packed
