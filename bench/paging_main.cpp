// Counts the bytes that cross the bus when a model is larger than the card. It runs the back end's
// own plan and page map over a Zipf corpus, and trains nothing.
#include <fmt/format.h>

#include <random>

#include "backends/cuda/memory/page_map.hpp"
#include "base/units.hpp"
#include "sgd/concurrency.hpp"
#include "sgd/job.hpp"

int main(int argc, char** argv) try {
  using namespace w2v;
  if (argc != 5) {
    fmt::print(stderr,
               "usage: paging WORDS DIM FREE-MEMORY WARPS\nexample: paging 3M 300 1.92G 55\n");
    return 2;
  }
  Options options;
  set_option(options, "dim", argv[2]);
  std::vector<std::uint64_t> counts(parse_count(argv[1]).value());
  for (std::size_t w = 0; w < counts.size(); ++w) counts[w] = 5 * counts.size() / (w + 1);
  const Job job(counts, options);
  const std::uint32_t windows =
      windows_in_flight(job.subsampling.kept_tokens, parse_count(argv[4]).value());
  const cuda::MemoryBudget budget{parse_bytes(argv[3]).value()};
  auto plan = cuda::plan_memory({job.objective.shapes().output_rows, options.dim, windows,
                                 hot_row_damping(job.objective, windows).size(), options.negative},
                                budget)
                  .value();
  plan.resident_traffic = job.objective.traffic_share(plan.resident_rows());
  fmt::print("{}\n", plan.describe(budget));
  if (!plan.paging) return 0;

  std::mt19937 random(1);
  std::discrete_distribution<std::uint32_t> word(job.subsampling.shares.begin(),
                                                 job.subsampling.shares.end());
  cuda::PageMap map(job.objective, plan);
  Span span{0, 0, 600, 0};
  std::vector<std::uint32_t> tokens(span.length);
  std::vector<std::uint32_t> targets(std::size_t{span.length} * job.objective.rule().targets());
  const double row_bytes = row_stride(options.dim) * sizeof(float);
  double up = 0;
  double down = 0;
  for (std::size_t launch = 0; launch < 40; ++launch) {
    const std::size_t slot = launch % 2;
    for (std::uint32_t held = span.length; held <= plan.launch_tokens && map.has_room(slot, span);
         held += span.length, span.position += span.length) {
      for (std::uint32_t& token : tokens) token = word(random);
      map.place(slot, span, tokens.data(), targets.data());
      up += sizeof span + sizeof(std::uint32_t) * (tokens.size() + targets.size());
    }
    for (cuda::TablePages* pages : {&map.input, &map.output}) {
      const auto& area = pages->area(slot);
      up += area.fetched.size() * row_bytes + area.sources.size() * sizeof(std::uint32_t);
      down += (area.fetched.size() + area.carried.size()) * row_bytes;
      pages->release(slot ^ 1);
    }
  }
  fmt::print("Per trained word: {:.0f} bytes up and {:.0f} down\n", up / span.position,
             down / span.position);
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "error: {}\n", error.what());
  return 1;
}
