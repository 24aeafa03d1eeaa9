#include "corpus/packed_corpus.hpp"

#include "corpus/packed_ids.hpp"

namespace w2v {
namespace {

using BlockUnits = std::array<packed::Unit, 2 * EncodedCorpus::block_capacity>;

}  // namespace

std::size_t PackedCorpus::read(Visit visit, Block entries) const {
  Extent extent;
  index_.read(visit.block * sizeof extent, std::span(&extent, 1));
  BlockUnits units;
  const std::size_t size = extent.size / sizeof(packed::Unit);
  rows.read(extent.offset, std::span(units).first(size));

  std::uint32_t* out = entries.data();
  for (const auto* in = units.data(), *end = in + size; in < end;) *out++ = packed::read(in);
  return out - entries.data();
}

void PackedCorpus::add_block(std::span<const std::uint32_t> entries) {
  BlockUnits units;
  packed::Unit* out = units.data();
  for (const std::uint32_t entry : entries) {
    if (entry == line_end) {
      *out++ = packed::line_end;
    } else {
      out = packed::Code::of(entry).write(out);
    }
  }
  add_blocks(std::array{rows.append(std::span<const packed::Unit>(units.data(), out))});
}

}  // namespace w2v
