#include "train/usefulness.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/vector_math.hpp"

namespace w2v {
namespace {

/// Over all pairs of up to a thousand rows, spread evenly. There must be two.
double mean_cosine(MatrixView vectors) {
  const std::size_t count = std::min<std::size_t>(vectors.rows, 1000);
  std::vector<float> sum(vectors.dim);
  std::vector<float> unit(vectors.dim);
  for (std::size_t i = 0; i < count; ++i) {
    to_unit_length(vectors.row(i * vectors.rows / count), unit);
    std::transform(sum.begin(), sum.end(), unit.begin(), sum.begin(), std::plus());
  }
  return (dot_product(sum, sum) - count) / (count * (count - 1));
}

/// Both faults come of too few steps, or of steps of the wrong size. docs/training.md has what
/// these flags did.
std::string better_flags(const Corpus& corpus, const Options& options) {
  const double usual_lr = Options{}.lr;
  const bool has_odd_lr = options.lr < usual_lr / 4 || options.lr > usual_lr * 4;
  std::string flags = has_odd_lr ? fmt::format(" --lr {}", usual_lr) : "";
  const std::uint64_t tokens = corpus.kept_tokens();
  if (has_odd_lr && tokens * options.epochs > 2'000'000) return flags;

  const double sample = corpus.vocabulary_size() < 1000 ? 0 : 1e-3;
  if (options.sample > 0 && (sample == 0 || options.sample < sample)) {
    flags += fmt::format(" --sample {}", sample);
  }
  const auto epochs = std::max<std::uint64_t>({20, 4ULL * options.epochs, 100'000 / tokens});
  return flags + fmt::format(" --epochs {}", std::min<std::uint64_t>(epochs, 1'000'000));
}

}  // namespace

void warn_if_useless(const Corpus& corpus, const Options& options, const Objective& objective,
                     MatrixView vectors, LossSum loss, Observer& observer) {
  const auto warn = [&](const std::string& sign) {
    observer.message(Level::warning, fmt::format("these vectors are of little use: {}; try{}", sign,
                                                 better_flags(corpus, options)));
  };
  const double untrained = objective.untrained_loss();
  if (loss.pairs > 0 && loss.loss > 0.99 * untrained * loss.pairs) {
    return warn(fmt::format("the final loss, {:.2f}, is no better than an untrained model's {:.2f}",
                            loss.loss / loss.pairs, untrained));
  }
  // In a few dimensions even good vectors lie close, and so may those of another tool.
  if (vectors.rows < 10 || vectors.dim < 16 || !options.init.empty()) return;
  if (const double cosine = mean_cosine(vectors); cosine > 0.75) {
    warn(
        fmt::format("they all point nearly the same way, with a mean cosine of {:.3f}, as happens "
                    "when a small corpus gets too little training",
                    cosine));
  }
}

}  // namespace w2v
