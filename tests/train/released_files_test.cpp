// Files that a release wrote must open, whole, in every later one.
#include "support/run.hpp"

namespace w2v::test {
namespace {

void check_format_1(const Model& model, const std::vector<float>& first_input,
                    const std::vector<float>& last_output) {
  REQUIRE(model.size() == 9);
  CHECK(model.word(6) == "</s>");
  CHECK(model.counts()[0] == 47);
  CHECK(model.metadata().at("epochs") == "400");
  CHECK(std::ranges::equal(model.vector("grün"), first_input));
  CHECK(std::ranges::equal(model.output_vectors().row(8), last_output));
  const auto nearest = model.most_similar("grün", 2);
  CHECK(nearest.at(0).word == "red");
  CHECK(nearest.at(1).word == "blue");
}

}  // namespace

TEST_CASE("a model of format 1 opens") {
  check_format_1(Model::load(source_file("tests/fixtures/format-1/model.w2v")),
                 {0.72007364F, 0.2262493F, 0.9644043F, -1.4909489F},
                 {-3.2177796F, 2.7909107F, -1.935022F, -2.1769364F});
}

TEST_CASE("a checkpoint of format 1 opens, and resumes to as good a model as its run's") {
  const fs::path folder = source_file("tests/fixtures/format-1");
  Run run;
  fs::copy_file(folder / "stopped.w2v.checkpoint", run.checkpoint());
  check_format_1(Model::load(run.checkpoint()), {0.72152966F, 0.045163568F, 1.0904319F, -1.455915F},
                 {-1.4513643F, 2.2202945F, -1.1517644F, -1.4841071F});

  run.corpus = folder / "corpus.txt";
  run.options.dim = 4;
  run.options.epochs = 400;
  run.options.resume = true;
  const Model resumed = run.train();
  CHECK(run.log.reports.front().epoch == 3);
  CHECK(resumed.metadata().at("min-lr") == "0");  // which the checkpoint is too old to have

  // The window rule made that model, so its numbers are not this one's.
  const Model released = Model::load(folder / "model.w2v");
  const Corpus corpus = Corpus::read({run.corpus}, run.options);
  CHECK(measure_loss(resumed, corpus, run.options) ==
        Approx(measure_loss(released, corpus, run.options)).epsilon(0.01));
  for (const Neighbour& near : resumed.most_similar("grün", 2)) {
    CHECK((near.word == "red" || near.word == "blue"));
  }
}

TEST_CASE("a setting that a checkpoint is too old to have counts as its default") {
  const fs::path folder = source_file("tests/fixtures/format-1");
  Run run;
  fs::copy_file(folder / "stopped.w2v.checkpoint", run.checkpoint());
  run.corpus = folder / "corpus.txt";
  run.options.dim = 4;
  run.options.epochs = 400;
  run.options.resume = true;
  run.options.min_lr = 0.01;
  CHECK_THROWS_WITH(run.train(), ContainsSubstring("--min-lr is '0.01', but") &&
                                     ContainsSubstring("was made with '0'"));
}

}  // namespace w2v::test
