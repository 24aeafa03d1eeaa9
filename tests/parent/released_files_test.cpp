// Updates that a release began or finished can be gone on with in every later one.
#include "support/run.hpp"

namespace w2v::test {

TEST_CASE("an update that dropped rare known words resumes without them") {
  const fs::path folder = source_file("tests/fixtures/format-1-update");
  Run run;
  fs::copy_file(folder / "stopped.w2v.checkpoint", run.checkpoint());
  run.corpus = folder / "corpus.txt";
  run.options = {
      .device = "cpu", .output = run.options.output, .resume = true, .init = "parent.w2v"};
  const Model stopped = Model::load(run.checkpoint());
  const Model resumed = run.train();
  CHECK(run.log.reports.front().epoch > 0);
  CHECK(std::ranges::equal(resumed.counts(), stopped.counts()));
  CHECK(std::ranges::equal(resumed.vector("rare"), stopped.vector("rare")));
  CHECK_FALSE(std::ranges::equal(resumed.vector("new"), stopped.vector("new")));
}

TEST_CASE("a model's carried counts and idle words are read") {
  Run run;
  run.corpus = run.dir.write("night", "a b twice\n");
  run.options = {.device = "cpu",
                 .init = source_file("tests/fixtures/format-1-update/ledger.w2v"),
                 .forget_after = 2};
  const Model model = run.train();
  REQUIRE(model.size() == 4);
  CHECK_FALSE(model.find("gone"));
  CHECK(model.word(2) == "late");
  CHECK(model.counts()[model.row("twice")] == 3);
}

}  // namespace w2v::test
