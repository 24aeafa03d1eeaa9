#include "support/run.hpp"

namespace w2v::test {
namespace {

/// Long enough for four lanes, and with words so many that some are in only one.
const Planted wide{.topics = 20, .words_per_topic = 200, .tokens = 260'000, .zipf = true};

struct DeterministicRun : Run {
  explicit DeterministicRun(const Planted& planted) : Run(planted) {
    options.deterministic = true;
    options.device = "auto";
    options.epochs = 8;
    options.window = 2;
  }
};

}  // namespace

TEST_CASE("a deterministic run gives the same bytes on any threads, stopped or not") {
  DeterministicRun run(wide);
  run.train();
  CHECK(run.log.device == "cpu");
  CHECK(run.log.reports.at(1).epoch == 1);
  const std::string on_one = read_file(run.options.output);
  const double loss = run.log.reports.back().loss.value();
  for (const unsigned threads : {2, 3, 8}) {
    run.options.threads = threads;
    run.train();
    CHECK((read_file(run.options.output) == on_one));
    CHECK(run.log.reports.back().loss.value() == loss);
  }

  fs::remove(run.options.output);
  run.options.resume = true;
  run.options.report_every = 77'777;
  for (const unsigned threads : {3, 1, 2}) {
    run.options.threads = threads;
    CHECK_THROWS_AS(run.train(run.log.fraction == 1 ? 0.1 : run.log.fraction + 0.2), Stopped);
  }
  run.train();
  CHECK((read_file(run.options.output) == on_one));
}

TEST_CASE("a deterministic run learns as well as one thread does, on skewed items too") {
  const Planted half_one_item{20, 20, 1'000'000, 20, 50};
  const Planted zipf{20, 20, 1'000'000, 20, 0, true};
  const Planted planted = GENERATE_COPY(half_one_item, zipf);
  DeterministicRun run(planted);
  run.options.threads = 2;
  run.options.lr = planted.zipf ? 0.2 : 0.05;
  const Corpus corpus = Corpus::read({run.corpus}, run.options);
  const Model in_rounds = train(corpus, run.options);
  run.options.deterministic = false;
  run.options.device = "cpu";
  run.options.threads = 1;
  const Model alone = train(corpus, run.options);
  CHECK(planted.purity(in_rounds) >= 0.98);
  CHECK(measure_loss(in_rounds, corpus, run.options) <
        1.02 * measure_loss(alone, corpus, run.options));
  CHECK((floats_of(in_rounds.vectors()) != floats_of(alone.vectors())));  // so it had several lanes
}

}  // namespace w2v::test
