// One block of the rule, by one team.
#pragma once

#include "kernels/cuda/listing.cuh"
#include "kernels/cuda/moments.cuh"
#include "kernels/cuda/rows.cuh"

namespace w2v::cuda {

template <class Products, class Rows>
class Block {
 public:
  W2V_DEVICE Block(const KernelArguments& args, int index, const Shared& shared, Rows& rows)
      : args_(args),
        work_(shared.common.work),
        block_(layout_of(index)),
        shared_(shared),
        rows_(rows),
        tiles_(cut_of(args.rule).tiles),
        panels_(Rows::most_panels == 1 ? 1 : block_.panels()),
        slots_(input_rows + panels_ * panel_rows) {}

  /// `lookup` is that of this thread's first slot. It is replaced by the next block's.
  /// `loss` is this thread's part of the span's.
  W2V_DEVICE void train(Lookup& lookup, float& loss) {
    float pairs = 0;
    for_own_slots([&](int slot) { pairs += list(slot, lookup); });
    if (warp() == 0) share_out_pairs(args_.rule, block_, pairs, shared_);  // in 1 warp
    __syncthreads();
    rows_.fetch(block_);

    // While the rows are on their way.
    if (thread() < listed_slots()) look_ahead(lookup);  // in 2 warps
    for_own_slots([&](int slot) { find_rate(slot); });

    float pull = score(loss);
    pull += __shfl_xor_sync(~0U, pull, 16);
    if (lane() < input_rows) shared_.common.pulls[warp()][lane()] = pull;
    __syncthreads();

    if (warp() * warp_lanes < slots_) limit_steps();  // in 2 warps

    if constexpr (is_held) {
      W2V_UNROLLED for (int tile = Rows::most_tiles - 1; tile >= 0; --tile) {
        if (tile == 0 || tile < tiles_) step(tile);
      }
    } else {
      W2V_ROLLED for (int tile = 0; tile < tiles_; ++tile) step(tile);
    }
  }

 private:
  /// Held rows have fewer slots than a team has threads.
  static constexpr bool is_held = Rows::most_panels > 0;

  static constexpr bool has_bags = Rows::has_bags;

  /// See `near_reach`.
  static constexpr bool reaches_far = Rows::most_panels != 1;

  W2V_DEVICE BlockLayout layout_of(int index) const {
    return {args_.rule, work_.span, index, reaches_far};
  }

  W2V_DEVICE int token_count() const {
    return min(static_cast<int>(work_.span.length) - block_.first, input_rows);
  }

  W2V_DEVICE int listed_slots() const {
    return is_held ? input_rows + Rows::most_panels * panel_rows : team_threads;
  }

  template <class Body>
  W2V_DEVICE void for_own_slots(Body body) const {
    if constexpr (is_held) {
      if (thread() < slots_) body(thread());  // in 2 warps
    } else {
      W2V_ROLLED for (int slot = thread(); slot < slots_; slot += team_threads) body(slot);
    }
  }

  W2V_DEVICE float list(int slot, Lookup first) const {
    const bool is_first = is_held || slot < team_threads;
    const Lookup found = is_first ? first : look_up(args_, work_, block_, slot);
    return has_bags ? list_bag_slot(args_, block_, slot, found, shared_)
                    : list_slot(args_, block_, slot, found, shared_);
  }

  W2V_DEVICE void look_ahead(Lookup& lookup) const {
    if (block_.first + block_tokens >= work_.span.length) return;
    lookup = look_up(args_, work_, layout_of(block_.index + 1), thread());
  }

  W2V_DEVICE Rate rate_of(int slot) const {
    const std::uint32_t row = shared_.list[slot].row;
    if (row == no_row) return {};
    const std::uint32_t place = __umulhi(row + args_.rule.row_units, args_.rule.per_row_unit);
    return look_up_rate(args_, work_.span, place, slot < input_rows);
  }

  /// Finds all of a slot's step that does not depend on the rows.
  W2V_DEVICE void find_rate(int slot) {
    const bool is_input = slot < input_rows;
    const Rate rate = rate_of(slot);
    shared_.word_pairs[slot] = rate.own * count_repeats(block_, slot, slots_, shared_);
    held_rate_ = rate.damped;

    if (slot >= 3 * input_rows) return;
    const unsigned token = is_input ? slot : slot - input_rows - block_.origin;
    const float decay = token < input_rows ? -rate.decay * shared_.common.tokens[token].sum : 0;
    (is_input ? shared_.common.input_decays : shared_.common.extras)[slot] = decay;
  }

  W2V_DEVICE void stage(const Quads<own_inputs>& quads) const {
    W2V_UNROLLED for (int s = 0; s < own_inputs; ++s) {
      as<float4>(&shared_.common.tile.inputs[own_input(s)][4 * column()]) = quads.at[s];
    }
  }

  W2V_DEVICE void stage(const Quads<own_outputs>& quads) const {
    W2V_UNROLLED for (int s = 0; s < own_outputs; ++s) {
      as<float4>(&shared_.common.tile.outputs[own_output(s)][4 * column()]) = quads.at[s];
    }
  }

  /// Finds every gradient. Returns this thread's part of the negatives' pull on its token.
  W2V_DEVICE float score(float& loss) {
    const bool scores = warp() < panel_rows / 16;
    const int tokens = token_count();
    Moments moments;
    float pull = 0;
    for_each_below<Rows::most_panels>(panels_, [&](int panel) {
      typename Products::Strip strip(block_, panel);
      for_each_below<Rows::most_tiles>(tiles_, [&](int tile) {
        const Quads<own_inputs> inputs = rows_.inputs(tile);
        const Quads<own_outputs> outputs = rows_.outputs(panel, tile);
        if (tile > 0) __syncthreads();
        stage(inputs);
        stage(outputs);
        __syncthreads();
        if (scores) {  // in 3 warps, else in 1
          strip.add(shared_.common.tile);
        } else {
          moments.add(args_.rule, block_, panel, tile, shared_);
        }
      });
      if (scores) strip.store(rows_.scores(panel));  // in 3 warps
      __syncthreads();
      pull += take_gradients(panel, loss);
      if (panels_ > 1) rows_.store_gradients(panel);
    });
    if (!scores) moments.store(args_.rule, tokens, shared_);  // in 1 warp
    return pull;
  }

  /// The weights of this thread's token with its rows of a panel, times their labels.
  W2V_DEVICE void weigh(int panel, float (&weights)[own_outputs]) const {
    const KernelRule& rule = args_.rule;
    const TokenPairs token = shared_.common.tokens[column()];
    const float usual_weight = -rule.meetings * token.sum;
    const int first_row = panel * panel_rows + group();
    const float first_gap = first_row - block_.origin - column();
    unsigned all_flags = 0;
    W2V_UNROLLED for (int s = 0; s < own_outputs; ++s) {
      const int row = first_row + groups * s;
      const bool is_far = reaches_far && row >= block_.turn && row < block_.positives;
      const float gap = first_gap + (groups * s - (is_far ? block_.positives : 0));
      weights[s] = weight_at(rule, fabsf(gap));
      if (gap == 0) weights[s] = 0;
      if (fabsf(gap - token.middle) > token.radius) weights[s] = 0;
      if (has_bags) weights[s] = gap == 0 ? token.sum : 0;
      const unsigned flags = shared_.flags[input_rows + row];
      if ((flags & negative_slot) != 0) weights[s] = usual_weight;
      all_flags |= flags;
    }
    if ((all_flags & repeated_negative) != 0) {  // rare
      W2V_UNROLLED for (int s = 0; s < own_outputs; ++s) {
        const int slot = output_slot(panel, s);
        if ((shared_.flags[slot] & repeated_negative) == 0) continue;
        if constexpr (has_bags) {
          if (shared_.list[slot].row == shared_.list[input_rows + column()].row) weights[s] = 0;
        } else {
          weights[s] = -rule.meetings * pairs_without(slot, rule, block_, token, shared_);
        }
      }
    }
  }

  /// Turns this thread's scores of a panel into gradients, in place. Returns the negatives' pull.
  W2V_DEVICE float take_gradients(int panel, float& loss) const {
    float weights[own_outputs];
    weigh(panel, weights);
    const float boost = args_.rule.boost(block_.index);
    float pulls = 0;
    W2V_UNROLLED for (int s = 0; s < own_outputs; ++s) {
      float& entry = rows_.scores(panel)[own_output(s)][column()];
      const float weight = weights[s];
      const float score = entry - args_.rule.offset;
      const float z = weight < 0 ? score : -score;
      const float tail = __expf(-fabsf(z));
      loss = fmaf(fabsf(weight), __logf(1 + tail) + fmaxf(z, 0), loss);
      float gradient = (z < 0 ? weight * tail : weight) * __fdividef(1, 1 + tail);
      if (weight < 0) {
        pulls -= gradient;
        gradient *= boost;
      }
      entry = gradient;
    }
    return pulls;
  }

  W2V_DEVICE void limit_steps() const {
    float pull = 0;
    W2V_UNROLLED for (const auto& part : shared_.common.pulls) pull += part[column()];
    const float push = __fdividef(lane_sum<input_rows>(pull), fmaxf(shared_.common.block_pairs, 1));
    float bag_pairs = 0;
    if constexpr (has_bags) {
      bag_pairs = args_.rule.bag_size *
                  __fdividef(lane_sum<input_rows>(shared_.word_pairs[column()]), token_count());
    }
    for_own_slots([&](int slot) { limit(slot, push, pull, bag_pairs); });
  }

  /// Finds what the slot's step is multiplied by. `pull` is that on this thread's token.
  W2V_DEVICE void limit(int slot, float push, float pull, float bag_pairs) const {
    const bool is_input = slot < input_rows;
    const float square = is_input ? shared_.common.negative_square : shared_.common.input_square;
    float scale = step_scale(has_bags && is_input ? bag_pairs : shared_.word_pairs[slot],
                             step_limit(square, push));
    if (slot >= input_rows + block_.positives)
      scale = __fdividef(scale, args_.rule.boost(block_.index));
    // The rows of a bag get their rates one by one.
    if (!has_bags || !is_input) scale *= is_held ? held_rate_ : rate_of(slot).damped;
    shared_.list[slot].amount = scale;
    if (is_input) shared_.common.extras[slot] = pull;
  }

  /// Steps one tile of every row. No atomic is issued until all of the tile has been read.
  W2V_DEVICE void step(int tile) {
    Tile& staged = shared_.common.tile;
    const Quads<own_outputs> first_panel = rows_.outputs(0, tile);
    const bool is_staged =
        Rows::most_panels == 1 && tile == Rows::most_tiles - 1;  // for the scores
    const Quads<own_inputs> inputs = rows_.inputs(tile);
    if (!is_staged) stage(inputs);
    typename Products::InputSteps input_steps;
    for_each_below<Rows::most_panels>(panels_, [&](int panel) {
      const Quads<own_outputs> outputs = panel == 0 ? first_panel : rows_.outputs(panel, tile);
      if (panel > 0) __syncthreads();
      if (!is_staged) stage(outputs);
      if (panels_ > 1) rows_.recall_gradients(panel);
      __syncthreads();
      if (panel == 0) input_steps.start(extra_steps(tile, inputs));
      input_steps.add(staged, rows_.scores(panel), block_, panel);
    });

    for_each_below<Rows::most_panels>(panels_, [&](int panel) {
      if (panels_ > 1) {
        __syncthreads();
        rows_.recall_gradients(panel);
        if (!is_held) __syncthreads();
      }
      Quads<own_outputs> steps = Products::output_steps(staged, rows_.scores(panel), block_, panel);
      if (panel == 0) add_decay(steps, first_panel);
      W2V_UNROLLED for (int s = 0; s < own_outputs; ++s) {
        steps.at[s] = scaled(steps.at[s], output_slot(panel, s));
      }
      rows_.output.add(steps, outputs_in(shared_.list, panel), tile);
      if (panel == 0) rows_.stepped(tile, steps);
    });

    Quads<own_inputs> steps = input_steps.take(staged);
    W2V_UNROLLED for (int s = 0; s < own_inputs; ++s) steps.at[s] =
        scaled(steps.at[s], own_input(s));
    rows_.input.add(steps, inputs_in(shared_.list), tile);
    __syncthreads();
  }

  /// The block's own tokens are among the first 32 rows, or unless it reaches far the first 24.
  W2V_DEVICE void add_decay(Quads<own_outputs>& steps, const Quads<own_outputs>& rows) const {
    W2V_UNROLLED for (int s = 0;
                      s < (input_rows + (reaches_far ? input_rows : near_reach)) / groups; ++s) {
      steps.at[s] = multiply_add(shared_.common.extras[output_slot(0, s)], rows.at[s], steps.at[s]);
    }
  }

  /// The control variate and the decay of this thread's inputs.
  W2V_DEVICE Quads<own_inputs> extra_steps(int tile, const Quads<own_inputs>& inputs) const {
    const float4 control = as<float4>(shared_.control + tile * tile_dims + 4 * column());
    const float2 amounts = as<float2>(&shared_.common.extras[own_input(0)]);
    const Quads<own_inputs> steps{{multiply(amounts.x, control), multiply(amounts.y, control)}};
    if constexpr (has_bags) return steps;
    const float2 decays = as<float2>(&shared_.common.input_decays[own_input(0)]);
    return {{multiply_add(decays.x, inputs.at[0], steps.at[0]),
             multiply_add(decays.y, inputs.at[1], steps.at[1])}};
  }

  W2V_DEVICE float4 scaled(float4 step, int slot) const {
    return multiply(shared_.list[slot].amount, step);
  }

  const KernelArguments& args_;
  const Assignment& work_;
  const BlockLayout block_;
  const Shared shared_;
  Rows& rows_;
  const int tiles_;
  const int panels_;
  const int slots_;
  float held_rate_ = 0;  // of this thread's slot, if it has only one
};

}  // namespace w2v::cuda
