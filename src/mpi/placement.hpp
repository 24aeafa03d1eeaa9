// How the ranks on one machine share out its CPUs and GPUs.
#pragma once

#include "mpi/world.hpp"
#include "train/executor.hpp"

namespace w2v::mpi {

struct RankPlacement {
  /// Every rank calls it at once. Throws on all if one lacks the device that `options` demand.
  static RankPlacement take(World& world, const Options& options);

  /// On this rank's device. Under "auto", on the CPU if that card cannot take the job.
  std::unique_ptr<Backend> make_backend(const TrainContext& context, Observer& observer) const;

  unsigned threads = 0;
  unsigned ranks_here = 1;  ///< On its machine, itself included.
  unsigned idle_cpus = 0;   ///< Of its machine's, those that no rank may run on.
  /// With its turn among its machine's cards, if the options leave a choice.
  std::optional<DeviceChoice> device;
};

}  // namespace w2v::mpi
