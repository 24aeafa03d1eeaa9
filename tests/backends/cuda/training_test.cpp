#include "backends/cuda/cards.hpp"
#include "backends/cuda/gpu_run.hpp"

namespace w2v::test {

TEST_CASE("w2v-emulated learns planted topics as well as the CPU") {
  const Planted planted{.topics = 6, .words_per_topic = 8, .tokens = 12'100};
  const TempDir dir;
  dir.write("corpus.txt", planted.text());
  const std::string flags = " train corpus.txt --dim 24 --epochs 1 --sample 0 --threads 2";
  const Outcome gpu = run(dir, "w2v-emulated" + flags + " --device cuda -o gpu.w2v");
  REQUIRE(gpu.exit_code == 0);
  CHECK_THAT(gpu.out, ContainsSubstring("fast kernel, 3 windows in flight"));
  REQUIRE(run(dir, "w2v" + flags + " --device cpu -o cpu.w2v").exit_code == 0);
  const double on_cpu = planted.purity(Model::load(dir / "cpu.w2v"));
  CHECK(on_cpu > 0.95);
  CHECK(planted.purity(Model::load(dir / "gpu.w2v")) >= on_cpu - 0.02);
}

TEST_CASE("a trained word costs what the design allows") {
  emulator::reset({.counts_sectors = true});
  const Options defaults;
  const Job job(zipf_counts(20'000, 1'450'000), defaults);
  Weights weights(job.objective.shapes());
  weights.randomize(1, 1);
  // Two warps, so that each has a share as long as those of a full launch.
  Job small_corpus = job;
  small_corpus.subsampling.kept_tokens = 8000;
  const auto backend = make_cuda_backend(small_corpus, weights, defaults, no_observer());
  const emulator::Counters before = emulator::counters();
  constexpr std::uint32_t spans = 6;
  constexpr std::uint32_t length = 500;  // what subsampling leaves of a block
  submit_spans(*backend, job, spans, length);
  backend->wait();

  const emulator::Counters& after = emulator::counters();
  const double words = spans * length;
  const double row_sectors = defaults.dim * sizeof(float) / 32.0;
  const double rows_read = (after.sectors_read - before.sectors_read) / words / row_sectors;
  const double rows_written =
      (after.sectors_written - before.sectors_written) / words / row_sectors;
  const double shuffles = (after.shuffles - before.shuffles) / words;
  std::printf("Per word: %.2f rows read, %.2f written, %.1f shuffles\n", rows_read, rows_written,
              shuffles);
  CHECK((rows_read > 7 && rows_read <= 8));
  CHECK((rows_written > 6.9 && rows_written <= 7.5));
  CHECK((shuffles > 30 && shuffles <= 128));
  CHECK(after.barriers == 0);
}

TEST_CASE("launches settle near 50 ms") {
  emulator::reset({.seconds_per_shuffle = 2e-6});
  Options options;
  options.dim = 8;
  options.sample = 0;
  const Job job(zipf_counts(50, 2000), options);
  Weights weights(job.objective.shapes());
  const auto backend = make_cuda_backend(job, weights, options, no_observer());
  submit_spans(*backend, job, 200, 12);
  backend->wait();
  const std::vector<double>& seconds = emulator::counters().launch_seconds;
  CHECK(*std::max_element(seconds.begin(), seconds.end()) < 0.06);
  CHECK(seconds.at(seconds.size() - 2) > 0.04);
}

TEST_CASE("quick launches of short lines do not let a wide window's launch grow without bound") {
  emulator::reset({.seconds_per_shuffle = 1e-12});
  const Options options{.dim = 1, .window = 1000, .negative = 1};
  Job job(zipf_counts(50, 2000), options);
  job.subsampling.kept_tokens = 1;  // one warp
  Weights weights(job.objective.shapes());
  const auto backend = make_cuda_backend(job, weights, options, no_observer());
  const std::size_t before = emulator::counters().launch_seconds.size();
  submit_spans(*backend, job, 200, 2);
  backend->wait();
  // A window may be 103 tiles, so 4,096 tiles are 39 tokens.
  CHECK(emulator::counters().launch_seconds.size() - before >= 400 / 39);
}

TEST_CASE("a rank's card runs as many windows as its own part of the corpus allows") {
  emulator::reset();
  const Options options{.dim = 8};
  Job job(zipf_counts(50, 2000), options);
  job.subsampling.kept_tokens = 160'000;
  job.ranks = GENERATE(1, 4);
  Weights weights(job.objective.shapes());
  CHECK_THAT(make_cuda_backend(job, weights, options, no_observer())->description(),
             ContainsSubstring(job.ranks == 1 ? " 40 windows" : " 10 windows"));
}

TEST_CASE("the tables stay on the device until they are saved") {
  const bool has_cublas = GENERATE(true, false);
  emulator::reset({.has_cublas = has_cublas});
  Run run({.topics = 20, .words_per_topic = 200, .tokens = 400});
  run.options.device = "cuda";
  run.options.dim = 128;
  const Model model = run.train();
  const double tables = 2.0 * model.size() * model.dim() * sizeof(float);
  CHECK(std::floor(emulator::counters().bytes_downloaded / tables) == (has_cublas ? 1 : 4));
  CHECK((run.log.notes.find("cuBLAS is not installed") == std::string::npos) == has_cublas);
  const Report::Watched& watched = run.log.reports.back().watched.at(0);
  CHECK(watched.nearest.at(0).word == model.most_similar(watched.word)[0].word);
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
