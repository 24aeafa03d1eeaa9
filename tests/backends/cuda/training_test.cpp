#include <numeric>

#include "backends/cuda/gpu_run.hpp"
#include "backends/cuda/pipeline.hpp"

namespace w2v::test {

TEST_CASE("an emulated GPU learns planted topics as well as the CPU") {
  const Planted planted{.topics = 6, .words_per_topic = 8, .tokens = 33'000};
  const TempDir dir;
  dir.write("corpus.txt", planted.text());
  const std::string method = GENERATE("", " --model cbow", " --subwords 3-4");
  CAPTURE(method);
  const std::string flags = " train corpus.txt --dim 24 --epochs 1 --sample 0 --threads 1" + method;
  const std::string card = GENERATE("gtx750ti", "h100");
  const Outcome gpu = run(dir, emulated(card) + "w2v" + flags + " --device cuda -o gpu.w2v");
  REQUIRE(gpu.exit_code == 0);
  CHECK_THAT(gpu.out, ContainsSubstring((card == "h100" ? "tensor-core" : "plain") +
                                        std::string(" kernel, 2 blocks in flight")));
  REQUIRE(run(dir, "w2v" + flags + " --device cpu -o cpu.w2v").exit_code == 0);
  const double on_cpu = planted.purity(Model::load(dir / "cpu.w2v"));
  CHECK(on_cpu > 0.95);
  CHECK(planted.purity(Model::load(dir / "gpu.w2v")) >= on_cpu - 0.02);
}

TEST_CASE("threads that feed a card at once train it well") {
  const Planted planted{.topics = 6, .words_per_topic = 8, .tokens = 33'000};
  const TempDir dir;
  dir.write("corpus.txt", planted.text());
  const Outcome outcome =
      run(dir, emulated("gtx750ti") +
                   "w2v train corpus.txt --dim 16 --epochs 4 --sample 0 --threads 4 --device cuda");
  REQUIRE(outcome.exit_code == 0);
  CHECK(planted.purity(Model::load(dir / "corpus.w2v")) > 0.98);
}

TEST_CASE("a trained word moves at most 3,800 bytes at dim 128, and as many in proportion at 300") {
  const std::string card = GENERATE("gtx750ti", "h100");
  const Options options{.dim = GENERATE(128U, 300U)};
  emulator::reset({.cards = emulator::profiles(card), .counts_sectors = true});
  const TrainingPlan plan(zipf_counts(71'290, 1'450'000), settled(options));
  Weights weights(plan.objective.shapes());
  const auto backend = make_cuda_backend(plan, weights, options);
  const emulator::Counters before = emulator::counters();
  constexpr std::uint32_t spans = 6;
  constexpr std::uint32_t length = 520;  // what subsampling leaves of a step
  submit_spans(*backend, plan, spans, length);
  backend->wait();

  const emulator::Counters& after = emulator::counters();
  const double read = 32.0 * (after.sectors_read - before.sectors_read) / (spans * length);
  const double written = 32.0 * (after.sectors_written - before.sectors_written) / (spans * length);
  std::printf("%s, dim %u: %.0f bytes read and %.0f written\n", card.c_str(), options.dim, read,
              written);
  CHECK(read + written <= 3800.0 * options.dim / 128);
  CHECK(std::min(read, written) > 3.25 * options.dim * sizeof(float));  // it cannot be less
}

TEST_CASE("one span with a huge window is cut into short launches") {
  emulator::reset();
  const Options options{.dim = 200, .window = 1000, .negative = 1};
  TrainingPlan plan(zipf_counts(50, 2000), settled(options));
  plan.subsampling.kept_tokens = 1;  // one team
  Weights weights(plan.objective.shapes());
  const auto backend = make_cuda_backend(plan, weights, options);
  std::vector<std::uint64_t>& barriers = emulator::counters().launch_barriers;
  barriers.clear();
  submit_spans(*backend, plan, 1, 700);
  backend->wait();
  // A piece passes 6 barriers, and a panel and a block a few more.
  constexpr std::uint64_t most = 7 * cuda::Pipeline::most_pieces;
  CHECK(*std::ranges::max_element(barriers) <= most);
  CHECK(std::accumulate(barriers.begin(), barriers.end(), 0ULL) > most);
}

TEST_CASE("a rank's card runs as many blocks as its own part of the corpus allows") {
  emulator::reset();
  const Options options{.dim = 8};
  TrainingPlan plan(zipf_counts(50, 2000), settled(options));
  plan.subsampling.kept_tokens = 128'000;
  plan.ranks = GENERATE(1, 4);
  Weights weights(plan.objective.shapes());
  CHECK(make_cuda_backend(plan, weights, options)->facts().blocks_in_flight == 8 / plan.ranks);
}

TEST_CASE("a report searches a large table where it is, and a small one on the host") {
  const bool is_large = GENERATE(false, true);
  emulator::reset({.has_cublas = false});
  const Options options{.dim = 1024};
  const TrainingPlan plan(std::vector<std::uint64_t>(is_large ? 1024 : 100, 1), settled(options));
  Weights weights(plan.objective.shapes());
  weights.randomize(1, 1);
  MessageLog log;
  const auto backend = make_cuda_backend(plan, weights, options, log);
  Batch batch;
  batch.begin_span(0, {1, 0, 1});
  batch.add_line(std::vector{3U, 70U, 5U, 70U, 3U, 70U, 5U});
  for (int i = 0; i < 3; ++i) backend->submit(0, batch.view());
  backend->wait();

  const std::vector rows{3U, 99U};
  const std::uint64_t downloaded = emulator::counters().bytes_downloaded;
  const auto found = TrainingSearch(*backend, weights, 1, log).nearest(rows, 3);
  CHECK((emulator::counters().bytes_downloaded - downloaded < (100 << 10)) == is_large);
  CHECK(log.notes.empty());
  backend->read_weights();
  const auto expected = nearest_rows(
      weights.input.view(), {gather_rows(weights.input.view(), rows).data(), 2, 1024, 1024}, 3);
  CHECK(expected[0][1].cosine > 0.5);  // only training makes it so
  for (std::size_t i = 0; i < 6; ++i) CHECK(found[i / 3][i % 3].row == expected[i / 3][i % 3].row);
}

TEST_CASE("a report on subwords takes no more from the card than one on whole words") {
  const auto downloaded = [](const std::string& subwords) {
    Run run({.topics = 3, .words_per_topic = 40, .tokens = 600});
    run.options.device = "cuda";
    run.options.watch = {"the"};
    if (!subwords.empty()) set_option(run.options, "subwords", subwords);
    struct Counter : RunLog {
      void report(const Report& /*report*/) override {
        bytes.push_back(emulator::counters().bytes_downloaded);
      }
      std::vector<std::uint64_t> bytes;
    } log;
    emulator::reset();
    train({run.corpus}, run.options, log);
    return log.bytes.at(2) - log.bytes.at(1);
  };
  CHECK(downloaded("2-4") <= downloaded(""));
}

TEST_CASE("a run moves between devices") {
  emulator::reset();
  const Planted planted{.topics = 3, .words_per_topic = 5, .tokens = 1000};
  Run run(planted);
  run.options.resume = true;
  CHECK_THROWS_AS(run.train(0.25), Stopped);
  run.options.device = "cuda";
  CHECK_THROWS_AS(run.train(0.75), Stopped);
  CHECK(run.log.reports.front().epoch == 1);
  run.options.device = "cpu";
  CHECK(planted.purity(run.train()) > 0.95);
  CHECK(run.log.reports.front().epoch == 3);
}

}  // namespace w2v::test
