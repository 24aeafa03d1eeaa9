#include "mpi/placement.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <thread>

#include "backends/cuda/cards.hpp"
#include "backends/select.hpp"
#include "base/os/threads.hpp"

namespace w2v::mpi {
namespace {

/// The cards that pass the checks which need no corpus, up to `wanted` of them. None is opened.
std::vector<std::string> usable_cards(Options options, unsigned wanted) {
  constexpr unsigned most_ordinals = 32;
  std::vector<std::string> cards;
  for (unsigned ordinal = 0; ordinal < most_ordinals && cards.size() < wanted; ++ordinal) {
    options.device = fmt::format("cuda:{}", ordinal);
    try {
      check_cuda_device(options);
      cards.push_back(options.device);
    } catch (const NoDevice&) {
      break;
    } catch (const DeviceError&) {
      continue;
    }
  }
  return cards;
}

}  // namespace

RankPlacement RankPlacement::take(World& world, const Options& options) {
  const std::vector<unsigned> allowed = allowed_cpus();
  std::vector<unsigned> users = allowed;
  const World::Machine machine = world.sum_on_machine(users);

  RankPlacement placement{options.threads, machine.size};
  if (placement.threads == 0) {
    double cpus = 0;
    for (std::size_t cpu = 0; cpu < users.size(); ++cpu) {
      if (allowed[cpu] != 0) cpus += 1.0 / users[cpu];
    }
    const unsigned quota = cgroup_cpu_limit("/");
    if (quota > 0) cpus = std::min(cpus, static_cast<double>(quota) / machine.size);
    placement.threads = std::max(1U, static_cast<unsigned>(cpus + 1e-6));

    const unsigned present = std::thread::hardware_concurrency();
    const unsigned granted = quota > 0 ? std::min(quota, present) : present;
    const unsigned used = users.size() - std::count(users.begin(), users.end(), 0U);
    placement.idle_cpus = granted - std::min(granted, used);
  }

  world.attempt([&] {
    world.check_threads();
    if (options.device.starts_with("cuda")) check_cuda_device(options);
    const bool has_choice = options.device == "auto" || options.device == "cuda";
    const std::vector<std::string> cards = usable_cards(options, has_choice ? machine.size : 0);
    placement.device.emplace(options, cards.empty() ? "" : cards[machine.rank % cards.size()]);
  });
  world.agree();
  return placement;
}

std::unique_ptr<Backend> RankPlacement::make_backend(const TrainContext& context,
                                                     Observer& observer) const {
  Options options = context.options;
  options.threads = threads;
  return device.value().make_backend(context.job, context.weights, options, observer);
}

}  // namespace w2v::mpi
