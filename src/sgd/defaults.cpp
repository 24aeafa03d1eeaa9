#include "sgd/defaults.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/units.hpp"

namespace w2v {
namespace {

/// How many times smaller the text is than one for which word2vec's usual settings are right.
double smallness(const CorpusSize& size) {
  constexpr double ample_tokens = 14e6;
  return std::max(1.0, ample_tokens / (size.tokens + size.old_tokens));
}

/// To two digits, so that the choice can be read and typed.
double rounded(double value) {
  return parse_real(fmt::format("{:.1e}", value)).value_or(value);
}

}  // namespace

// Thinning drops evidence that a common word has to spare, and a small text has less to spare. It
// only helps by favouring rarer words, so the rarest third of the tokens is never thinned.
double suitable_sample(const CorpusSize& size, std::span<const std::uint64_t> counts) {
  std::size_t word = 0;
  for (double seen = counts[0]; seen < size.tokens * 2 / 3 && word + 1 < counts.size();)
    seen += counts[++word];
  // A word is kept whole if the setting is this much of its share.
  constexpr double keeps_all = 0.4;
  return rounded(std::min(1.0, std::max(1e-4 * std::pow(smallness(size), 0.8),
                                        keeps_all * counts[word] / size.tokens)));
}

// A small text needs more passes to make enough steps, though each new pass teaches less. Walks
// teach nothing new once they have crossed each arc a few dozen times.
std::uint32_t suitable_epochs(const CorpusSize& size) {
  constexpr double usual = 5, most = 100, crossings = 25;
  if (size.arcs > 0)
    return std::lround(std::clamp(crossings * size.arcs / size.tokens, 1.0, usual));
  return std::lround(std::min(usual * std::sqrt(smallness(size)), most));
}

// The decay of a row falls with the square root of its count, which stands for its evidence. In
// walks the evidence is the arcs, however often they are crossed. More passes overfit more.
double suitable_decay(const CorpusSize& size) {
  constexpr double usual = 0.02;
  if (size.arcs > 0) return rounded(usual * std::sqrt(std::max(1.0, size.tokens / size.arcs)));
  return rounded(usual * std::pow(std::min(smallness(size), 100.0), 1.0 / 12));
}

}  // namespace w2v
