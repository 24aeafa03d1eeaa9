// What every rank does, rank 0 included: train its share in rounds, with an exchange after each.
#pragma once

#include <optional>

#include "mpi/exchange.hpp"
#include "mpi/placement.hpp"
#include "mpi/relay.hpp"
#include "mpi/share.hpp"

namespace w2v::mpi {

/// Every rank makes each call at once.
class Rank {
 public:
  explicit Rank(World& world) : world_(world) {}

  /// Before the corpus is read, so that a missing GPU costs no time.
  void take_placement(const Options& options) { placement_ = RankPlacement::take(world_, options); }
  /// See `Share::deal`. The share must outlive all training.
  std::unique_ptr<Share> take_share(const EncodedCorpus* whole, const Options& options,
                                    Observer& observer);
  /// Takes rank 0's weights and makes a back end. Every observer hears of every rank's device.
  std::unique_ptr<Backend> start(const TrainContext& context, Observer& observer);
  /// As `Executor::train`. It ends early for all if the `tick` of any says so, or one gets a
  /// signal.
  StepResult train(const TrainContext& context, Backend& backend, std::uint64_t begin,
                   std::uint64_t end, const Tick& tick);

  unsigned ranks_here() const { return placement_.ranks_here; }
  std::uint64_t bytes_exchanged() const { return exchange_ ? exchange_->bytes() : 0; }

 private:
  void exchange(Backend& backend, std::size_t rows, std::uint64_t step);

  World& world_;
  RankPlacement placement_;
  Relay relay_;
  const Share* share_ = nullptr;
  std::optional<Exchange> exchange_;
};

}  // namespace w2v::mpi
