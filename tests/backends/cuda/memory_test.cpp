#include "backends/cuda/context.hpp"
#include "backends/cuda/gpu_run.hpp"
#include "backends/cuda/memory_plan.hpp"
#include "w2v/devices.hpp"

namespace w2v::test {

TEST_CASE("the plan for text8's size is small, and exactly what is allocated") {
  const std::string card = GENERATE("gtx750ti", "gtx750ti-busy", "h100");
  Options options;
  options.gpu_memory = GENERATE(0, 71 << 20);
  CAPTURE(card, options.gpu_memory);
  emulator::reset({.cards = emulator::profiles(card)});
  const TrainingPlan plan(zipf_counts(71'290, 1'450'000), settled(options));
  Weights weights(plan.objective.shapes());
  weights.randomize(1, 1);

  MessageLog log;
  auto backend = make_cuda_backend(plan, weights, options, log);
  submit_spans(*backend, plan, 2, 20);
  CHECK(backend->wait().pairs > 100);
  CHECK(TrainingSearch(*backend, weights, 1, log).nearest(std::vector{7U}, 3).at(0).at(0).row == 7);
  CHECK(log.notes.empty());
  CHECK(backend->device_bytes() == emulator::counters().peak_device_bytes);
  CHECK(backend->device_bytes() <= (options.gpu_memory > 0 ? options.gpu_memory : 96 << 20));
  CHECK(emulator::counters().cublas_handles == 0);
  backend.reset();
  CHECK(emulator::counters().live_resources == 0);
}

TEST_CASE("analogies get a search on the card, where there is room") {
  emulator::reset();
  Options options{.eval = {"questions"}};
  options.gpu_memory = GENERATE(0, 11 << 20);
  const TrainingPlan plan(zipf_counts(9000, 100), settled(options));
  Weights weights(plan.objective.shapes());
  const auto backend = make_cuda_backend(plan, weights, options);
  const TrainingSearch search(*backend, weights, 1, no_observer());
  CHECK(backend->device_bytes() == emulator::counters().peak_device_bytes);
  CHECK(occurrences(backend->description(), "search") == (options.gpu_memory == 0 ? 1 : 0));
}

TEST_CASE("when pinned memory runs out, pageable memory gives the same model") {
  TinyRun run("cuda");
  emulator::reset();
  const std::vector<float> expected = floats_of(run.train().vectors());
  CHECK_THAT(run.log.notes, !ContainsSubstring("Pinned"));
  emulator::reset({.pinned_bytes = GENERATE(0U, 70'000U)});
  CHECK((floats_of(run.train().vectors()) == expected));
  CHECK_THAT(run.log.notes,
             ContainsSubstring("Pinned memory ran out") && !ContainsSubstring("again"));
  CHECK(emulator::counters().live_resources == 0);
}

TEST_CASE("the largest block fits a team's shared memory") {
  const Rule largest =
      Objective::rule_for(settled({.dim = 1024, .window = 10'000, .negative = 1000}), 1000);
  CHECK(cuda::cut_of(largest) == cuda::Cut{16, 27});
  CHECK(cuda::Kernel::of(largest, cuda::Path::plain).shared_bytes <= 48 << 10);
}

TEST_CASE("when free memory cannot all be allocated, a smaller plan trains") {
  emulator::Setup setup{.phantom_bytes = 100 << 20};
  setup.cards[0].free_bytes = 60 << 20;
  emulator::reset(setup);
  const Options options;
  const TrainingPlan plan(zipf_counts(71'290, 1'450'000), settled(options));
  Weights weights(plan.objective.shapes());
  MessageLog log;
  const auto backend = make_cuda_backend(plan, weights, options, log);
  CHECK_THAT(log.notes, ContainsSubstring("cuMemAlloc_v2 failed") &&
                            ContainsSubstring("planning again, to leave 128.0 MiB free"));
  CHECK_THAT(backend->description(), ContainsSubstring("resident"));
  submit_spans(*backend, plan, 2, 20);
  CHECK(backend->wait().pairs > 100);
}

TEST_CASE("a card that drives a display keeps 256 MiB free, where the model still fits") {
  const Options options{.eval = {"questions"}};  // whose search takes what it is given
  const TrainingPlan plan(zipf_counts(71'290, 1'450'000), settled(options));
  Weights weights(plan.objective.shapes());
  const auto left_free = [&](std::uint64_t free, bool drives_display) {
    emulator::Setup setup;
    setup.cards[0].free_bytes = free;
    setup.cards[0].drives_display = drives_display;
    emulator::reset(setup);
    const auto backend = make_cuda_backend(plan, weights, options);
    CHECK_FALSE(backend->facts().is_paged);
    return free - backend->device_bytes();
  };
  CHECK(left_free(340 << 20, false) < 256 << 20);
  CHECK(left_free(340 << 20, true) >= 256 << 20);
  CHECK(left_free(174 << 20, true) >= cuda::driver_margin);
}

TEST_CASE("750,000 words at dim 300 fit a GTX 750 Ti") {
  emulator::reset();
  Options options;
  options.dim = 300;
  const Verdict verdict = inspect_machine(750'000, options).verdict;
  CHECK(verdict.ready());
  CHECK_THAT(verdict.text, !ContainsSubstring("resident"));
}

TEST_CASE("a model that cannot fit is told what would") {
  const bool crowded = GENERATE(false, true);
  emulator::Setup setup;
  Options options;
  options.dim = 300;
  (crowded ? setup.cards[0].free_bytes : options.gpu_memory) = (crowded ? 37 : 5) << 20;
  emulator::reset(setup);
  const std::uint64_t words = 500'000;
  const Verdict verdict = inspect_machine(words, options).verdict;
  CHECK(verdict.code == (crowded ? "memory-held" : "model-too-large"));
  CHECK_THAT(verdict.text, ContainsSubstring("need at least 7.90 MiB") &&
                               ContainsSubstring(crowded ? "37.0 MiB is free" : "allows 5.00 MiB"));

  const auto advised = [&](const std::string& flag) {
    REQUIRE_THAT(verdict.text, ContainsSubstring(flag));
    return std::stoul(verdict.text.substr(verdict.text.find(flag) + flag.size()));
  };
  REQUIRE_THAT(verdict.text, ContainsSubstring("--dim " + std::to_string(advised("--dim ")) +
                                               " or --max-vocab "));
  CHECK(inspect_machine(advised("--max-vocab "), options).verdict.ready());
  CHECK_FALSE(inspect_machine(advised("--max-vocab ") + 1, options).verdict.ready());
  options.dim = advised("--dim ");
  CHECK(inspect_machine(words, options).verdict.ready());
  ++options.dim;
  CHECK_FALSE(inspect_machine(words, options).verdict.ready());
}

}  // namespace w2v::test
