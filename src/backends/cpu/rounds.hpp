// Training on CPU threads with no races, so that their number and their timing change nothing.
//
// An epoch is cut into rounds, and a round into lanes of consecutive steps. The job alone decides
// where. Every draw is known beforehand, so it is known which rows each lane will use. A row that
// only one lane uses is trained where it lies. Of any other, each lane trains a copy, and at the
// round's end their changes are added in the order of the lanes, scaled by `merge_scale`.
// With subwords, each lane composes its words, and all changes are shared out at the end.
#pragma once

#include "backends/cpu/shared_rows.hpp"
#include "base/os/phases.hpp"
#include "kernels/cpu/subwords.hpp"
#include "sgd/run_steps.hpp"
#include "sgd/subword_steps.hpp"

namespace w2v {

class Rounds {
 public:
  Rounds(const Job& job, const Schedule& schedule, const BatchBuilder& prototype, Weights& weights,
         unsigned threads);

  /// As `run_steps`, in whole rounds. So it may end after `end`, though in the same epoch.
  StepResult train(std::uint64_t begin, std::uint64_t end, const Tick& tick,
                   std::chrono::milliseconds interval);

 private:
  template <class T>
  using ForTables = std::array<T, 2>;  // input, output

  /// One round's batches, and the rows that they use.
  struct Plan {
    std::uint64_t begin = 0;
    std::uint64_t end = 0;
    std::vector<BatchBuilder> builders;
    std::vector<BatchView> batches;
    std::vector<std::vector<std::uint32_t>> draws;
    ForTables<std::vector<RowSet>> used;
    std::vector<RowSet> shared;  // for each table
  };

  struct alignas(64) Worker {
    cpu::Kernel kernel;
    ForTables<Buffer<std::uint32_t>> places;  // see `cpu::ThreadTable`
  };

  Phase train_and_plan(bool trains);
  Phase merge_and_compare(bool merges);
  void plan_lane(unsigned lane);
  void train_lane(unsigned lane, Worker& worker);

  const Objective& objective_;
  const std::uint64_t epoch_steps_;
  const ForTables<RacyTable> tables_;
  const unsigned lanes_;
  const std::uint64_t lane_steps_;
  ForTables<std::vector<float>> shares_;
  Plan current_;
  Plan next_;
  ForTables<std::vector<RowCopies>> copies_;  // for each lane
  std::vector<LossSum> losses_;               // the same
  std::optional<SubwordSteps> subword_steps_;
  std::vector<cpu::WordStage> stages_;  // for each lane, if there are subwords
  std::vector<Worker> workers_;
};

}  // namespace w2v
