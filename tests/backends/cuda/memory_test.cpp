#include "backends/cuda/cards.hpp"
#include "backends/cuda/gpu_run.hpp"
#include "backends/cuda/memory/memory_plan.hpp"
#include "w2v/devices.hpp"

namespace w2v::test {

TEST_CASE("the plan for text8's size is small, and exactly what is allocated") {
  const std::string card = GENERATE("gtx750ti", "gtx750ti-busy", "h100");
  Options options;
  options.gpu_memory = GENERATE(0, 71 << 20);
  CAPTURE(card, options.gpu_memory);
  emulator::reset({.cards = emulator::profiles(card)});
  const Job job(zipf_counts(71'290, 1'450'000), options);
  Weights weights(job.objective.shapes());
  weights.randomize(1, 1);

  MessageLog log;
  auto backend = make_cuda_backend(job, weights, options, log);
  submit_spans(*backend, job, 2, 20);
  CHECK(backend->wait().pairs > 100);
  CHECK(backend->nearest(std::vector{7U}, 3).at(0).at(0).row == 7);
  CHECK(log.notes.empty());
  CHECK(backend->device_bytes() == emulator::counters().peak_device_bytes);
  CHECK(backend->device_bytes() <= (options.gpu_memory > 0 ? options.gpu_memory : 96 << 20));
  const bool room_for_cublas = card != "gtx750ti-busy" && options.gpu_memory == 0;
  CHECK_THAT(backend->description(),
             ContainsSubstring(room_for_cublas ? "left for cuBLAS" : "neighbours on the CPU"));
  backend.reset();
  CHECK(emulator::counters().live_resources == 0);
}

TEST_CASE("when free memory cannot all be allocated, a smaller plan trains") {
  emulator::Setup setup{.phantom_bytes = 100 << 20};
  setup.cards[0].free_bytes = 60 << 20;
  emulator::reset(setup);
  const Options options;
  const Job job(zipf_counts(71'290, 1'450'000), options);
  Weights weights(job.objective.shapes());
  MessageLog log;
  const auto backend = make_cuda_backend(job, weights, options, log);
  CHECK_THAT(log.notes, ContainsSubstring("cudaMalloc failed") &&
                            ContainsSubstring("planning again, to leave 128.0 MiB free"));
  CHECK_THAT(backend->description(), ContainsSubstring("resident"));
  submit_spans(*backend, job, 2, 20);
  CHECK(backend->wait().pairs > 100);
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
  (crowded ? setup.cards[0].free_bytes : options.gpu_memory) = (crowded ? 42 : 10) << 20;
  emulator::reset(setup);
  const std::uint64_t words = 500'000;
  const Verdict verdict = inspect_machine(words, options).verdict;
  CHECK(verdict.code == (crowded ? "memory-held" : "model-too-large"));
  CHECK_THAT(verdict.text, ContainsSubstring("need at least 16.7 MiB") &&
                               ContainsSubstring(crowded ? "42.0 MiB is free" : "allows 10.0 MiB"));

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
