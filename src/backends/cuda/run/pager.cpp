#include "backends/cuda/run/pager.hpp"

#include <algorithm>

#include "base/os/threads.hpp"
#include "kernels/cuda/carry.hpp"

namespace w2v::cuda {

Pager::Shuttle::Shuttle(const TablePages::Area& pages, Table& host_table, RacyTable device_table)
    : area(pages),
      host(host_table.racy()),
      device(device_table),
      rows(std::size_t{area.end - area.begin} * host.stride),
      host_sources(area.end - area.begin),
      sources(area.end - area.begin) {}

Pager::Slot::Slot(Shuttle input, Shuttle output, std::size_t target_count)
    : shuttles{std::move(input), std::move(output)},
      host_targets(target_count),
      targets(target_count) {}

Pager::Pager(const Objective& objective, Weights& weights, const MemoryPlan& plan, RacyTable input,
             RacyTable output, unsigned threads)
    : map_(objective, plan), targets_per_token_(objective.targets_per_token()), threads_(threads) {
  for (std::size_t slot = 0; slot < 2; ++slot) {
    slots_.emplace_back(Shuttle(map_.input.area(slot), weights.input, input),
                        Shuttle(map_.output.area(slot), weights.output, output),
                        std::size_t{plan.launch_tokens} * targets_per_token_);
  }
}

void Pager::add(std::size_t slot, const Span& span, std::uint32_t* tokens) {
  map_.place(slot, span, tokens + span.begin,
             slots_[slot].host_targets.data() + std::size_t{span.begin} * targets_per_token_);
}

const std::uint32_t* Pager::send(std::size_t slot, std::uint32_t token_count,
                                 const Stream& copies) {
  copies.follow(slots_[slot ^ 1].carried);  // which read the rows that we are about to replace
  Slot& own = slots_[slot];
  for (const Shuttle& shuttle : own.shuttles) {
    const TablePages::Area& area = shuttle.area;
    const RacyTable mirror{shuttle.rows.data(), shuttle.host.stride};
    for_rows(area.fetched.size(), [&](std::size_t i) {
      std::copy_n(shuttle.host.row(area.fetched[i]), mirror.stride, mirror.row(i));
    });
    copies.upload(shuttle.device.row(area.begin), mirror.data, area.fetched.size() * mirror.stride);
    std::copy(area.sources.begin(), area.sources.end(), shuttle.host_sources.data());
    copies.upload(shuttle.sources.data(), shuttle.host_sources.data(), area.sources.size());
  }
  copies.upload(own.targets.data(), own.host_targets.data(),
                std::size_t{token_count} * targets_per_token_);
  return own.targets.data();
}

void Pager::carry(std::size_t slot, const Stream& kernels) {
  for (const Shuttle& shuttle : slots_[slot].shuttles) {
    if (shuttle.area.sources.empty()) continue;
    CarryArguments arguments{shuttle.device, shuttle.sources.data(), shuttle.area.end - 1};
    void* parameters[] = {&arguments};
    W2V_CUDA(cudaLaunchKernel(carry_kernel(), shuttle.area.sources.size(), carry_threads,
                              parameters, 0, kernels.get()));
  }
  kernels.record(slots_[slot].carried);
}

void Pager::recall(std::size_t slot, const Event& finished) {
  returns_.follow(finished);
  for (const Shuttle& shuttle : slots_[slot].shuttles) {
    const TablePages::Area& area = shuttle.area;
    const RacyTable mirror{shuttle.rows.data(), shuttle.host.stride};
    const auto download = [&](std::uint32_t first, std::size_t count) {
      returns_.download(mirror.row(first - area.begin), shuttle.device.row(first),
                        count * mirror.stride);
    };
    download(area.begin, area.fetched.size());
    download(area.end - area.carried.size(), area.carried.size());
  }
  returns_.record(slots_[slot].returned);
}

void Pager::take_back(std::size_t slot) {
  slots_[slot].returned.wait();
  for (const Shuttle& shuttle : slots_[slot].shuttles) {
    const TablePages::Area& area = shuttle.area;
    const RacyTable mirror{shuttle.rows.data(), shuttle.host.stride};
    for_rows(area.fetched.size(), [&](std::size_t i) {
      std::copy_n(mirror.row(i), mirror.stride, shuttle.host.row(area.fetched[i]));
    });
    for_rows(area.carried.size(), [&](std::size_t i) {
      std::copy_n(mirror.row(area.end - area.begin - 1 - i), mirror.stride,
                  shuttle.host.row(area.carried[i]));
    });
  }
  map_.input.release(slot);
  map_.output.release(slot);
}

void Pager::for_rows(std::size_t count, const std::function<void(std::size_t)>& copy) const {
  constexpr std::size_t rows_worth_a_thread = 4096;
  const std::size_t parts = std::clamp<std::size_t>(count / rows_worth_a_thread, 1, threads_);
  run_threads(parts, [&](unsigned part) {
    for (std::size_t i = count * part / parts; i < count * (part + 1) / parts; ++i) copy(i);
  });
}

}  // namespace w2v::cuda
