#include "bench/lockstep.hpp"

#include "support/run.hpp"

namespace w2v::test {

TEST_CASE("with one window in flight, the lock-step model is the emulated GPU") {
  Run run;
  run.options.window = GENERATE(3, 7);  // the fast kernel's rule, and the general one's
  run.options.epochs = 1;
  std::string text;
  for (int i = 0; i < 3000; ++i) text += std::to_string(i % 200) + (i % 11 == 10 ? "\n" : " ");
  const Corpus corpus = Corpus::read({run.dir.write("distinct", text)}, run.options);
  const std::string flags = " --dim 16 --epochs 1 --sample 0 --min-count 1 --threads 1 --window ";
  REQUIRE(test::run(run.dir, "w2v-emulated train distinct --device cuda" + flags +
                                 std::to_string(run.options.window))
              .exit_code == 0);
  const auto model = bench::train_in_lockstep(corpus, run.options, {1});
  CHECK_THAT(
      floats_of(model.model.output_vectors()),
      Catch::Matchers::Approx(floats_of(Model::load(run.dir / "distinct.w2v").output_vectors()))
          .margin(1e-5));
}

TEST_CASE("hot rows are sound at an H100's concurrency, and only when damped") {
  const Planted tiny_vocabulary{3, 11, 600'000, 40, 3};
  const Planted half_one_word{10, 20, 600'000, 40, 50};
  const Planted planted = GENERATE_COPY(tiny_vocabulary, half_one_word);
  Run run(planted);
  run.options.epochs = 1;
  const Corpus corpus = Corpus::read({run.corpus}, run.options);
  const auto alone = bench::train_in_lockstep(corpus, run.options, {1});
  const auto damped = bench::train_in_lockstep(corpus, run.options, {bench::h100_warps});
  CHECK(damped.windows == 150);
  CHECK(planted.purity(damped.model) >= std::max(0.95, planted.purity(alone.model) - 0.01));
  CHECK(damped.largest_norm < 1.5 * alone.largest_norm);
  CHECK(damped.largest_norm > 0.5 * alone.largest_norm);

  const auto undamped = bench::train_in_lockstep(corpus, run.options, {bench::h100_warps, false});
  CHECK(undamped.largest_norm > 10 * alone.largest_norm);
}

}  // namespace w2v::test
