#include "backends/cuda/gpu_run.hpp"
#include "w2v/devices.hpp"

namespace w2v::test {
namespace {

/// A release cannot throw. If the card has died, the next call that can says so.
bool is_release(const std::string& call) {
  return occurrences(call, "Free") + occurrences(call, "Destroy") > 0 || call == "cuModuleUnload" ||
         call == "cuStreamSynchronize";
}

void check_aftermath(const std::string& said) {
  const std::string& call = emulator::counters().failed_call;
  CAPTURE(call, said);
  if (!is_release(call)) CHECK_THAT(said, ContainsSubstring(call + " failed"));
  const std::size_t mentions = occurrences(said, " failed with");
  CHECK((mentions == 1 || (is_release(call) && mentions == 0)));
  CHECK(emulator::counters().live_resources == 0);
  CHECK(emulator::counters().fault.empty());
}

}  // namespace

TEST_CASE("whichever CUDA call fails, the result is an error that names it or a right model") {
  TinyRun run("cuda");
  const bool sticks = GENERATE(false, true);
  emulator::reset();
  const std::vector<float> expected = floats_of(run.train().vectors());
  const std::uint64_t calls = emulator::counters().calls;
  REQUIRE(calls > 100);

  std::uint64_t errors = 0;
  for (std::uint64_t n = 1; n <= calls; ++n) {
    fs::remove(run.options.output);
    emulator::reset({.failing_call = n, .failure_sticks = sticks});
    std::string said;
    try {
      const std::vector<float> vectors = floats_of(run.train().vectors());
      CHECK((vectors == expected));
    } catch (const Error& error) {
      ++errors;
      said = error.what();
      CHECK_FALSE(fs::exists(run.options.output));
    }
    check_aftermath(said + run.log.notes + run.log.warnings);
  }
  CHECK(errors > calls / 2);
}

TEST_CASE("whichever CUDA call fails before training, auto says so and takes the CPU") {
  const bool sticks = GENERATE(false, true);
  LongJob job;
  emulator::reset();
  REQUIRE(job.backend()->name() == "cuda:0");
  const std::uint64_t calls = emulator::counters().calls;
  for (std::uint64_t n = 1; n <= calls; ++n) {
    job.log = {};
    emulator::reset({.failing_call = n, .failure_sticks = sticks});
    const std::string device = job.backend()->name();
    if (!is_release(emulator::counters().failed_call)) CHECK(device == "cpu");
    check_aftermath(job.log.notes + job.log.warnings);
  }
}

TEST_CASE("whichever CUDA call fails while rows are paged, nothing leaks") {
  Options options;
  options.dim = 1;
  options.negative = 1;
  options.gpu_memory = 480 << 10;
  const TrainingPlan plan(std::vector<std::uint64_t>(4000, 1), settled(options));
  const auto train = [&] {
    Weights weights(plan.objective.shapes());
    const auto backend = make_cuda_backend(plan, weights, options, no_observer());
    REQUIRE(backend->facts().is_paged);
    submit_spans(*backend, plan, 3, 12);
    backend->wait();
  };
  emulator::reset();
  train();
  const std::uint64_t calls = emulator::counters().calls;
  std::uint64_t errors = 0;
  for (std::uint64_t n = 1; n <= calls; ++n) {
    emulator::reset({.failing_call = n});
    try {
      train();
    } catch (const DeviceError& error) {
      ++errors;
      CHECK_THAT(error.what(), ContainsSubstring(emulator::counters().failed_call + " failed"));
    }
    CAPTURE(n, emulator::counters().failed_call);
    CHECK(emulator::counters().live_resources == 0);
    CHECK(emulator::counters().fault.empty());
  }
  CHECK(errors > calls / 2);
}

TEST_CASE("after a sticky fault no other card is tried") {
  emulator::reset({.cards = emulator::profiles("h100,gtx1060"), .tensor_cores_fault = true});
  TinyRun run("cuda");
  CHECK_THROWS_WITH(run.train(), ContainsSubstring("H100") && !ContainsSubstring("1060") &&
                                     ContainsSubstring("W2V_GPU_KERNEL=plain"));
  CHECK(run.log.warnings.empty());
  emulator::reset({.cards = emulator::profiles("h100,gtx1060"), .tensor_cores_fault = true});
  CHECK_THAT(inspect_machine(100).cards.at(1).verdict.text, ContainsSubstring("not tried"));
}

TEST_CASE("a failed search moves to the CPU, unless the fault is sticky") {
  TinyRun run("cuda");
  run.options.epochs = 1;
  run.options.eval = {run.dir.write("questions", ": all\nb0 b1 b2 the\nb1 b2 the b0\n")};
  const bool sticks = GENERATE(false, true);
  emulator::reset();
  const double accuracy = run.train().evaluate(run.options.eval[0]).accuracy;
  const std::uint64_t calls = emulator::counters().calls;
  int in_searches = 0;
  for (std::uint64_t n = 1; n <= calls; ++n) {
    emulator::reset({.failing_call = n, .failure_sticks = sticks});
    std::string error;
    try {
      run.train();
    } catch (const Error& failure) {
      error = failure.what();
    }
    const std::string& call = emulator::counters().failed_call;
    CAPTURE(n, call, error, run.log.notes);
    CHECK(emulator::counters().live_resources == 0);
    if (run.log.notes.find("Searching on the CPU") == std::string::npos) continue;
    ++in_searches;
    CHECK(error.empty());
    CHECK_THAT(run.log.notes, ContainsSubstring(call + " failed"));
    CHECK(run.log.reports.back().scores.at(0).accuracy == accuracy);
  }
  CHECK((sticks ? in_searches == 0 : in_searches > 20));
}

TEST_CASE("a failure of cuBLAS is named, and told from a fault of the card") {
  const std::vector<float> values{1, 0, 0, 1, 1, 1};
  const MatrixView table{values.data(), 3, 2, 2};
  const auto search = [&] { make_cuda_search(table, 2, Options(), no_observer())(table); };
  const bool sticks = GENERATE(false, true);
  emulator::reset();
  search();
  int in_cublas = 0;
  for (std::uint64_t calls = emulator::counters().calls, n = 1; n <= calls; ++n) {
    emulator::reset({.failing_call = n, .failure_sticks = sticks});
    std::string error;
    bool is_fault = false;
    try {
      search();
    } catch (const DeviceError& failure) {
      error = failure.what();
      is_fault = dynamic_cast<const DeviceFault*>(&failure) != nullptr;
    }
    const std::string& call = emulator::counters().failed_call;
    CAPTURE(n, call, error);
    CHECK(emulator::counters().live_resources == 0);
    if (!call.starts_with("cublas") || call == "cublasDestroy") continue;
    ++in_cublas;
    CHECK_THAT(error, ContainsSubstring(call + " failed"));
    CHECK(is_fault == sticks);
  }
  CHECK(in_cublas == 4);  // a handle, its stream, its workspace, and a product
}

TEST_CASE("when the GPU dies mid-run, the checkpoint is intact and the error says how to go on") {
  Run run({.topics = 2, .words_per_topic = 3, .tokens = 100});
  run.options.device = "cuda";
  run.options.resume = true;
  emulator::reset();
  CHECK_THROWS_AS(run.train(0.25), Stopped);
  const std::string checkpoint = read_file(run.checkpoint());

  emulator::reset({.failing_call = emulator::counters().calls, .failure_sticks = true});
  CHECK_THROWS_WITH(run.train(), ContainsSubstring("the GPU failed: cu") &&
                                     ContainsSubstring("model.w2v.checkpoint is intact") &&
                                     ContainsSubstring("--resume"));
  CHECK((read_file(run.checkpoint()) == checkpoint));
  run.options.device = "auto";
  run.train();
  CHECK(run.log.device == "cpu");
  CHECK(run.log.reports.front().epoch == 1);
}

TEST_CASE("after a fault that sticks, the program prints the command that resumes") {
  const TempDir dir;
  dir.write("my corpus.txt", Planted{.topics = 2, .words_per_topic = 3, .tokens = 100}.text());
  const Outcome failed = run(dir, "W2V_EMULATED_FAILURE=600 " + emulated("gtx750ti") +
                                      "w2v train 'my corpus.txt' --device cuda --dim 8 --epochs "
                                      "200 --checkpoint-every 0.001s -o m.w2v");
  CHECK(failed.exit_code == 1);
  REQUIRE_THAT(failed.err,
               ContainsSubstring("the GPU failed") &&
                   ContainsSubstring("w2v train --resume " + as_printed("my corpus.txt")));
  const std::string rest = failed.err.substr(failed.err.find("w2v train --resume"));
  const Outcome resumed = run(dir, emulated("gtx750ti") + rest.substr(0, rest.find('\n')));
  CHECK(resumed.exit_code == 0);
  CHECK_THAT(resumed.out + resumed.err, ContainsSubstring("Resum"));
}

}  // namespace w2v::test
