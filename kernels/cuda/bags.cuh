// CBOW's inputs. A block has no positives but its own tokens, and reaches the input table through
// its bags: it reads their means, and adds each step to all of a bag's rows.
#pragma once

#include "kernels/cuda/access.cuh"
#include "kernels/cuda/listing.cuh"

namespace w2v::cuda {

/// As `list_slot`. An input's `TokenPairs` describe its bag.
W2V_DEVICE float list_bag_slot(const KernelArguments& args, const BlockLayout& block, int slot,
                               Lookup found, const Shared& shared) {
  if (block.is_negative(slot - input_rows)) return list_slot(args, block, slot, found, shared);
  const bool is_token = found.entry.x != no_row;
  const float pairs = found.entry.y != 0 ? 1 : 0;
  shared.list[slot] = {is_token ? args.rule.row_units * found.entry.x : no_row, pairs};
  if (slot >= input_rows) return 0;

  const int place = block.first + slot;
  const std::uint32_t radius = bag_radius(args.rule, shared.common.work.span.position + place);
  const int before = min(found.entry.y & 0xffff, radius);
  const int after = min(found.entry.y >> 16, radius);
  shared.common.tokens[slot] = {0.5F * (after - before), is_token ? 0.5F * (after + before) : -1,
                                pairs, place};
  return pairs;
}

/// It stands in for the input table's `TableAccess`.
template <class Access, int Tiles>
class BagAccess {
 public:
  W2V_DEVICE BagAccess(const KernelArguments& args, const Shared& shared)
      : args_(args), common_(shared.common), table_(args.input) {}

  /// A thread's two tokens are neighbours, so it reads each row of their bags once for both.
  W2V_DEVICE void load(Quads<own_inputs>* means, const RowList<own_inputs>& /*tokens*/,
                       int first) const {
    constexpr int together = 2;
    const TokenPairs bags[own_inputs] = {common_.tokens[own_input(0)],
                                         common_.tokens[own_input(1)]};
    const int last = max(end_of(bags[0], +1), end_of(bags[1], +1));
    W2V_UNROLLED for (int t = 0; t < Tiles; ++t) means[t] = {};
    W2V_ROLLED for (int place = min(end_of(bags[0], -1), end_of(bags[1], -1)); place <= last;
                    place += together) {
      RowList<together> rows;
      W2V_UNROLLED for (int k = 0; k < together; ++k) {
        rows.at[k] = place + k <= last ? args_.rule.row_units * word_at(place + k) : no_row;
      }
      Quads<together> quads[Tiles]{};
      table_.load(quads, rows, first);
      W2V_UNROLLED for (int s = 0; s < own_inputs; ++s) {
        W2V_UNROLLED for (int k = 0; k < together; ++k) {
          const float share = holds(bags[s], place + k) ? __fdividef(0.5F, bags[s].radius) : 0;
          W2V_UNROLLED for (int t = 0; t < Tiles; ++t) means[t].at[s] =
              multiply_add(share, quads[t].at[k], means[t].at[s]);
        }
      }
    }
  }

  /// The steps meet in shared memory, so that a row gets one atomic for all the bags that it is in.
  W2V_DEVICE void add(const Quads<own_inputs>& steps, const RowList<own_inputs>& /*tokens*/,
                      int tile) const {
    const auto staged = [&](int i) -> float4& {
      return as<float4>(&common_.tile.inputs[i][4 * column()]);
    };
    __syncthreads();
    W2V_UNROLLED for (int s = 0; s < own_inputs; ++s) staged(own_input(s)) = steps.at[s];
    __syncthreads();

    const int first = common_.tokens[0].place;
    const int reach = min(args_.rule.bag_window, common_.work.span.longest_line);
    W2V_ROLLED for (int gap = group() - reach; gap < input_rows + reach; gap += groups) {
      float4 sum{};
      bool is_held = false;
      W2V_ROLLED for (int i = max(gap - reach, 0); i <= min(gap + reach, input_rows - 1); ++i) {
        if (!holds(common_.tokens[i], first + gap)) continue;
        sum = multiply_add(1, staged(i), sum);
        is_held = true;
      }
      if (!is_held) continue;
      const std::uint32_t word = word_at(first + gap);
      sum = multiply(look_up_rate(args_, common_.work.span, word, true).damped, sum);
      table_.add(Quads<1>{{sum}}, RowList<1>{{args_.rule.row_units * word}}, tile);
    }
  }

 private:
  W2V_DEVICE static int end_of(const TokenPairs& bag, int side) {
    return bag.place + static_cast<int>(bag.middle + side * bag.radius);
  }
  W2V_DEVICE static bool holds(const TokenPairs& bag, int place) {
    return place != bag.place && fabsf(place - bag.place - bag.middle) <= bag.radius;
  }
  W2V_DEVICE std::uint32_t word_at(int place) const {
    return __ldg(&args_.batch.tokens[common_.work.span.begin + place].word);
  }

  const KernelArguments& args_;
  Common& common_;
  const TableAccess<Access, Tiles> table_;
};

template <bool HasBags, class Access, int Tiles>
W2V_DEVICE auto input_access(const KernelArguments& args, const Shared& shared) {
  if constexpr (HasBags) {
    return BagAccess<Access, Tiles>(args, shared);
  } else {
    return TableAccess<Access, Tiles>(args.input);
  }
}

template <bool HasBags, class Access, int Tiles>
using InputAccess =
    std::conditional_t<HasBags, BagAccess<Access, Tiles>, TableAccess<Access, Tiles>>;

}  // namespace w2v::cuda
