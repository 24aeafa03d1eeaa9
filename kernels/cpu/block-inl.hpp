// One block of the rule. Between the products, lanes run across its tokens.

// Highway includes this file once for each target, so the usual guard would not do.
#if defined(W2V_BLOCK_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef W2V_BLOCK_INL
#undef W2V_BLOCK_INL
#else
#define W2V_BLOCK_INL
#endif

#include <numeric>

#include "kernels/cpu/bags-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace w2v::cpu::HWY_NAMESPACE {

/// Sums for each lane, over a span.
struct LaneTotals {
  Vector loss;
  Vector pairs;
};

template <bool HasBags>
class Block {
 public:
  /// Block `index` of the span in `scratch`.
  HWY_INLINE Block(const Rule& rule, Scratch& scratch, std::size_t index, float learning_rate)
      : rule_(rule),
        scratch_(scratch),
        index_(index),
        learning_rate_(learning_rate),
        width_((rule.dim + lanes - 1) / lanes * lanes),
        shared_(rule.shared_negatives),
        first_(index * block_tokens),
        lines_(scratch.lines + first_),
        left_(HasBags ? 0 : reach<-1>()),
        right_(HasBags ? 0 : reach<+1>()),
        positives_((block_tokens + left_ + right_ + step_rows - 1) / step_rows * step_rows),
        positive_rows_(scratch.output_rows + first_ - left_),
        negative_rows_(scratch.negative_rows + index * shared_) {}

  /// `tokens` is how many of its places the span fills.
  HWY_INLINE void train(std::size_t tokens, LaneTotals& totals) {
    if constexpr (HasBags) {
      const Bags bags(scratch_, first_, width_);
      weigh_bags();
      train_staged(bags.stage() / tokens, tokens, bags.steps(), totals);
      bags.share_out();
    } else {
      weigh_pairs();
      train_staged(stage_inputs() / tokens, tokens, scratch_.input_rows + first_, totals);
    }
  }

 private:
  /// The steps of the inputs are added to `inputs`.
  HWY_INLINE void train_staged(float input_square, std::size_t tokens, float* const* inputs,
                               LaneTotals& totals) {
    float* const band = scratch_.band;
    score<Pairing::band>(scratch_.inputs, positive_rows_, HasBags ? 1 : left_, width_, band);
    score<Pairing::band>(scratch_.inputs, positive_rows_ + left_ + 1, right_, width_,
                         band + (left_ + 1) * pitch);
    score<Pairing::shared>(scratch_.inputs, negative_rows_, shared_, width_,
                           scratch_.shared_scores);
    const float negative_square = make_control_row() / shared_;
    find_positives_among_negatives();
    const float push = take_gradients(totals) / std::max(block_pairs_, 1.0F);
    limit_inputs(pair_limit(learning_rate_, negative_square, push), tokens);
    limit_outputs(pair_limit(learning_rate_, input_square, push));
    find_decay();
    step<HasBags>({scratch_.inputs,
                   scratch_.control_row,
                   band,
                   scratch_.shared_scores,
                   diagonals(),
                   shared_,
                   {inputs, input_scales_, block_tokens},
                   {positive_rows_, scratch_.output_scales, block_tokens},
                   {negative_rows_, scratch_.output_scales + positives_, shared_},
                   {positive_rows_ + left_, kept_shares_}},
                  0, width_);
  }

  std::size_t diagonals() const { return left_ + 1 + right_; }
  const std::uint32_t* positive_words() const { return scratch_.words + first_ - left_; }
  const std::uint32_t* negative_words() const { return scratch_.negative_words + index_ * shared_; }

  float boost() const { return negative_boost(shared_, index_); }

  HWY_INLINE auto same_line(std::size_t i, std::ptrdiff_t gap) const {
    return hn::RebindMask(floats,
                          hn::Eq(hn::Load(ids, lines_ + i), hn::LoadU(ids, lines_ + i + gap)));
  }

  /// The longest distance, in one direction, at which any of the tokens has a pair; but at least 1.
  template <int Direction>
  HWY_INLINE std::size_t reach() const {
    std::size_t distance = 1;
    for (std::size_t i = 0; i < block_tokens; i += lanes) {
      while (distance < scratch_.reach &&
             !hn::AllFalse(floats, same_line(i, Direction * std::ptrdiff_t(distance + 1)))) {
        ++distance;
      }
    }
    return distance;
  }

  /// Fills the band's weights, and sums them for each token and for each positive.
  HWY_INLINE void weigh_pairs() {
    float* const positive_pairs = scratch_.output_pairs;
    for (std::size_t j = 0; j < positives_; j += lanes) {
      hn::Store(hn::Zero(floats), floats, positive_pairs + j);
    }
    Vector all_pairs = hn::Zero(floats);
    for (std::size_t i = 0; i < block_tokens; i += lanes) {
      Vector pairs = hn::Zero(floats);
      for (std::size_t t = 0; t < diagonals(); ++t) {
        const std::ptrdiff_t gap = t - left_;
        const Vector weight =
            hn::IfThenElseZero(same_line(i, gap), splat(scratch_.distance_weights[std::abs(gap)]));
        hn::Store(weight, floats, scratch_.band_weights + t * pitch + i);
        float* const sums = positive_pairs + t + i;
        hn::StoreU(hn::Add(weight, hn::LoadU(floats, sums)), floats, sums);
        pairs = hn::Add(pairs, weight);
      }
      hn::Store(pairs, floats, token_pairs_ + i);
      all_pairs = hn::Add(all_pairs, pairs);
    }
    block_pairs_ = sum_of_lanes(all_pairs);
  }

  /// The same for a band of one diagonal.
  HWY_INLINE void weigh_bags() {
    for (std::size_t i = 0; i < block_tokens; ++i) {
      const Token bag = scratch_.bags[first_ + i];
      block_pairs_ += token_pairs_[i] = bag.before + bag.after > 0 ? 1 : 0;
    }
    std::copy_n(token_pairs_, block_tokens, &scratch_.band_weights[0]);
    std::copy_n(token_pairs_, block_tokens, &scratch_.output_pairs[0]);
  }

  /// Copies the input rows, and returns the sum of their squares.
  HWY_INLINE float stage_inputs() const {
    float* const* const rows = scratch_.input_rows + first_;
    float* const copies = scratch_.inputs;
    Vector squares[step_rows];
    W2V_UNROLL for (Vector& sum : squares) sum = hn::Zero(floats);
    for (std::size_t first = 0; first < block_tokens; first += step_rows) {
      const float* const from[step_rows] = {rows[first], rows[first + 1], rows[first + 2],
                                            rows[first + 3]};
      for (std::size_t d = 0, width = width_; d < width; d += lanes) {
        W2V_UNROLL for (std::size_t r = 0; r < step_rows; ++r) {
          const Vector x = load_once(from[r] + d);
          hn::Store(x, floats, copies + staged(first + r, d));
          squares[r] = hn::MulAdd(x, x, squares[r]);
        }
      }
    }
    return sum_of_lanes(sum_of(squares));
  }

  /// Makes the row that turns the boosted negatives into the rule's, when it is added as many
  /// times as they are subtracted. Returns the sum of the negatives' squares.
  HWY_INLINE float make_control_row() const {
    float* const usual_row = scratch_.usual_negative;
    Vector squares[step_rows];
    W2V_UNROLL for (Vector& sum : squares) sum = hn::Zero(floats);
    const Vector per_negative = splat(1.0F / shared_), per_block = splat(1.0F / (index_ + 1)),
                 boosted = splat(boost());
    for (std::size_t d = 0; d < width_; d += lanes) {
      Vector sums[step_rows];
      W2V_UNROLL for (Vector& sum : sums) sum = hn::Zero(floats);
      for (std::size_t k = 0; k < shared_; k += step_rows) {
        W2V_UNROLL for (std::size_t r = 0; r < step_rows; ++r) {
          const Vector y = load_once(negative_rows_[k + r] + d);
          sums[r] = hn::Add(sums[r], y);
          squares[r] = hn::MulAdd(y, y, squares[r]);
        }
      }
      const Vector mean = hn::Mul(sum_of(sums), per_negative);
      const Vector usual = index_ == 0 ? mean : hn::Load(floats, usual_row + d);
      hn::Store(hn::MulSub(mean, boosted, usual), floats, scratch_.control_row + d);
      hn::Store(hn::MulAdd(hn::Sub(mean, usual), per_block, usual), floats, usual_row + d);
    }
    return sum_of_lanes(sum_of(squares));
  }

  HWY_INLINE static Vector sum_of(const Vector (&parts)[step_rows]) {
    return hn::Add(hn::Add(parts[0], parts[1]), hn::Add(parts[2], parts[3]));
  }

  /// For each of a vector of words, the sum of the `pairs` of the same word among `count` others.
  HWY_INLINE static Vector pairs_of(const std::uint32_t* wanted, const std::uint32_t* words,
                                    const float* pairs, std::size_t count) {
    const auto own = hn::LoadU(ids, wanted);
    Vector sums[step_rows];
    W2V_UNROLL for (Vector& sum : sums) sum = hn::Zero(floats);
    for (std::size_t first = 0; first < count; first += step_rows) {
      W2V_UNROLL for (std::size_t r = 0; r < step_rows; ++r) {
        const auto same = hn::RebindMask(floats, hn::Eq(own, hn::Set(ids, words[first + r])));
        sums[r] = hn::IfThenElse(same, hn::Add(sums[r], splat(pairs[first + r])), sums[r]);
      }
    }
    return sum_of(sums);
  }

  HWY_INLINE void find_positives_among_negatives() const {
    for (std::size_t k = 0; k < shared_; k += lanes) {
      hn::Store(pairs_of(negative_words() + k, positive_words(), scratch_.output_pairs, positives_),
                floats, scratch_.pairs_as_positive + k);
    }
  }

  HWY_INLINE static Vector step_scales(Vector pairs, float limit) {
    return hn::IfThenElse(hn::Gt(pairs, splat(limit)), hn::Div(splat(limit), pairs), splat(1));
  }

  HWY_INLINE void limit_inputs(float limit, std::size_t tokens) {
    const std::uint32_t* const words = scratch_.words + first_;
    for (std::size_t i = 0; i < block_tokens; i += lanes) {
      const Vector pairs = pairs_of(words + i, words, token_pairs_, block_tokens);
      hn::Store(pairs, floats, word_pairs_ + i);
      hn::Store(step_scales(pairs, limit), floats, input_scales_ + i);
    }
    if constexpr (HasBags) {
      const float repeats = std::reduce(word_pairs_, word_pairs_ + block_tokens) / tokens;
      std::fill_n(input_scales_, block_tokens, step_scale(rule_.bag_size * repeats, limit));
    }
  }

  HWY_INLINE void limit_outputs(float limit) {
    const std::uint32_t* const positives = positive_words();
    const std::uint32_t* const negatives = negative_words();
    const float* const pairs = scratch_.output_pairs;
    float* const negative_pairs = scratch_.output_pairs + positives_;
    float* const scales = scratch_.output_scales;
    const Vector each_draw = splat(block_pairs_ / shared_);
    for (std::size_t k = 0; k < shared_; k += lanes)
      hn::StoreU(each_draw, floats, negative_pairs + k);

    for (std::size_t j = 0; j < positives_; j += lanes) {
      const Vector all = hn::Add(pairs_of(positives + j, positives, pairs, positives_),
                                 pairs_of(positives + j, negatives, negative_pairs, shared_));
      hn::Store(step_scales(all, limit), floats, scales + j);
    }
    for (std::size_t k = 0; k < shared_; k += lanes) {
      const Vector as_positive = hn::Load(floats, scratch_.pairs_as_positive + k);
      const Vector all =
          hn::Add(as_positive, pairs_of(negatives + k, negatives, negative_pairs, shared_));
      hn::StoreU(hn::Div(step_scales(all, limit), splat(boost())), floats, scales + positives_ + k);
    }
  }

  /// A word's repeats multiply its row in turn, where the rule adds their shares. So each share is
  /// raised by half of the others', which makes the two the same to second order.
  HWY_INLINE void find_decay() {
    const Vector rate = splat(learning_rate_ * rule_.output_decay);
    for (std::size_t i = 0; i < block_tokens; i += lanes) {
      const Vector per_pair = hn::Mul(rate, hn::LoadU(floats, scratch_.output_scales + left_ + i));
      const Vector share = hn::Mul(per_pair, hn::Load(floats, token_pairs_ + i));
      const Vector others = hn::MulSub(per_pair, hn::Load(floats, word_pairs_ + i), share);
      const Vector raise = hn::MulAdd(others, splat(0.5F), splat(1));
      hn::Store(hn::NegMulAdd(share, raise, splat(1)), floats, kept_shares_ + i);
    }
  }

  /// The pairs of a vector of tokens that may meet negative k: all whose positive is another word.
  HWY_INLINE Vector pairs_without(std::size_t k, std::size_t i) const {
    const std::uint32_t* const positives = positive_words() + i;
    const auto negative = hn::Set(ids, negative_words()[k]);
    Vector pairs = hn::Zero(floats);
    for (std::size_t t = 0; t < diagonals(); ++t) {
      const auto same = hn::RebindMask(floats, hn::Eq(negative, hn::LoadU(ids, positives + t)));
      const Vector weight = hn::Load(floats, scratch_.band_weights + t * pitch + i);
      pairs = hn::Add(pairs, hn::IfThenZeroElse(same, weight));
    }
    return pairs;
  }

  /// Turns the scores into gradients, in place. Returns the sum of the negatives' `pull`.
  HWY_INLINE float take_gradients(LaneTotals& totals) const {
    float* const band = scratch_.band;
    float* const shared = scratch_.shared_scores;
    const float* const weights = scratch_.band_weights;
    const float* const as_positive = scratch_.pairs_as_positive;
    const std::size_t left = left_, count = diagonals(), negatives = shared_;
    const Vector rate = splat(learning_rate_), negative_rate = splat(-learning_rate_ * boost());
    const Vector meetings = splat(static_cast<float>(rule_.negative) / shared_);
    Vector loss = totals.loss;
    Vector block_pulls = hn::Zero(floats);
    for (std::size_t i = 0; i < block_tokens; i += lanes) {
      // In skip-gram, a token and itself have no score, and weight 0.
      for (std::size_t t = 0; t < count; ++t) {
        float* const entry = band + t * pitch + i;
        const Vector weight = hn::Load(floats, weights + t * pitch + i);
        hn::Store(!HasBags && t == left
                      ? weight
                      : hn::Mul(rate, pull(hn::Neg(hn::Load(floats, entry)), weight, loss)),
                  floats, entry);
      }

      const Vector pairs = hn::Load(floats, token_pairs_ + i);
      totals.pairs = hn::Add(totals.pairs, pairs);
      const Vector usual_weight = hn::Mul(meetings, pairs);
      Vector all_pulls = hn::Zero(floats);
      for (std::size_t k = 0; k < negatives; ++k) {
        float* const entry = shared + k * pitch + i;
        const Vector weight = HWY_UNLIKELY(as_positive[k] > 0)
                                  ? hn::Mul(meetings, pairs_without(k, i))
                                  : usual_weight;
        const Vector push = pull(hn::Load(floats, entry), weight, loss);
        all_pulls = hn::Add(all_pulls, push);
        hn::Store(hn::Mul(negative_rate, push), floats, entry);
      }
      hn::Store(hn::Mul(rate, all_pulls), floats, shared + negatives * pitch + i);
      block_pulls = hn::Add(block_pulls, all_pulls);
    }
    totals.loss = loss;
    return sum_of_lanes(block_pulls);
  }

  const Rule& rule_;
  Scratch& scratch_;
  const std::size_t index_;
  const float learning_rate_;
  const std::size_t width_;  // `dim`, rounded up to whole vectors
  const std::size_t shared_;
  const std::size_t first_;  // token, in the span
  const std::uint32_t* const lines_;
  const std::size_t left_;
  const std::size_t right_;
  const std::size_t positives_;  // padded
  float* const* const positive_rows_;
  float* const* const negative_rows_;
  float block_pairs_ = 0;
  HWY_ALIGN float token_pairs_[block_tokens];
  HWY_ALIGN float word_pairs_[block_tokens];  // of all tokens with the same word
  HWY_ALIGN float input_scales_[block_tokens];
  HWY_ALIGN float kept_shares_[block_tokens];
};

}  // namespace w2v::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
