#include "support/run.hpp"

namespace w2v::test {

TEST_CASE("a stopped run resumes to the same bytes") {
  Run run;
  run.train();
  const std::string uninterrupted = read_file(run.options.output);
  fs::remove(run.options.output);

  run.options.resume = true;
  run.options.report_every = 5000;
  CHECK_THROWS_AS(run.train(0.3), Stopped);
  const Report last = run.log.reports.back();
  CHECK(last.watched.size() == 16);
  CHECK_FALSE(fs::exists(run.options.output));
  CHECK(Model::load(run.checkpoint()).output_vectors().rows == 97);

  CHECK_THROWS_AS(run.train(0.6), Stopped);
  CHECK(run.log.reports.front().words == last.words);
  run.train();
  CHECK((read_file(run.options.output) == uninterrupted));
  CHECK_FALSE(fs::exists(run.checkpoint()));

  run.train();
  CHECK(run.log.reports.empty());
  CHECK_THAT(run.log.notes, ContainsSubstring("is already finished"));
  run.options.epochs = 5;  // another job
  run.train();
  CHECK_FALSE(run.log.reports.empty());
}

TEST_CASE("a checkpoint is neither overwritten nor resumed by another job") {
  Run run;
  CHECK_THROWS_AS(run.train(0.5), Stopped);
  const std::string checkpoint = read_file(run.checkpoint());
  CHECK_THROWS_WITH(run.train(), ContainsSubstring("--resume") && ContainsSubstring("--force"));

  run.options.resume = true;
  SECTION("a changed setting") {
    run.options.window = 4;
    CHECK_THROWS_WITH(run.train(), ContainsSubstring("--window is '4', but") &&
                                       ContainsSubstring("made with '5'"));
  }
  SECTION("the same words in another order") {
    std::string text = read_file(run.corpus);
    std::rotate(text.begin(), text.begin() + text.find('\n') + 1, text.end());
    run.dir.write("corpus.txt", text);
    CHECK_THROWS_WITH(run.train(), ContainsSubstring("is not the text that"));
  }
  CHECK((read_file(run.checkpoint()) == checkpoint));

  run.options.resume = false;
  run.options.force = true;
  run.train();
  CHECK(run.log.reports.front().words == 0);
}

TEST_CASE("a run resumes on other threads, and under another name for its corpus") {
  Run run;
  CHECK_THROWS_AS(run.train(0.25), Stopped);
  fs::rename(run.corpus, run.dir / "moved.txt");
  run.corpus = run.dir / "moved.txt";
  run.options.resume = true;
  run.options.threads = 3;
  CHECK(Planted{}.purity(run.train()) > 0.95);
  CHECK(run.log.reports.front().epoch == 1);
}

TEST_CASE("a damaged checkpoint is refused") {
  Run run;
  CHECK_THROWS_AS(run.train(0.5), Stopped);
  std::string bytes = read_file(run.checkpoint());
  bytes[bytes.size() / 2] ^= 1;
  run.dir.write(run.checkpoint(), bytes);
  run.options.resume = true;
  CHECK_THROWS_WITH(run.train(), ContainsSubstring("checksum"));
}

}  // namespace w2v::test
