#include "bench/lockstep.hpp"

#include "support/run.hpp"

namespace w2v::test {

TEST_CASE("with one window in flight and no word repeated in it, the lock-step model is the CPU") {
  Run run;
  run.options.window = GENERATE(3, 7);  // the fast kernel's rule, and the general one's
  std::string text;
  for (int i = 0; i < 11'000; ++i) text += std::to_string(i % 200) + (i % 11 == 10 ? "\n" : " ");
  const Corpus corpus = Corpus::read({run.dir.write("distinct", text)}, run.options);
  const auto cpu = bench::train_in_lockstep(corpus, run.options, {});
  const auto model = bench::train_in_lockstep(corpus, run.options, {1});
  CHECK(model.loss == Approx(cpu.loss).epsilon(1e-5));
  CHECK(model.largest_norm == Approx(cpu.largest_norm).epsilon(1e-4));
}

TEST_CASE("hot rows are sound at an H100's concurrency, and only when damped") {
  const Planted tiny_vocabulary{3, 11, 600'000, 40, 3};
  const Planted half_one_word{10, 20, 600'000, 40, 50};
  const Planted planted = GENERATE_COPY(tiny_vocabulary, half_one_word);
  Run run(planted);
  run.options.epochs = 1;
  const Corpus corpus = Corpus::read({run.corpus}, run.options);
  const auto cpu = bench::train_in_lockstep(corpus, run.options, {});
  const auto damped = bench::train_in_lockstep(corpus, run.options, {bench::h100_warps});
  CHECK(damped.windows == 150);
  CHECK(planted.purity(damped.model) >= std::max(0.95, planted.purity(cpu.model) - 0.01));
  // Damped rows take smaller steps, so they gather less noise and stay shorter.
  CHECK(damped.largest_norm < 1.1 * cpu.largest_norm);
  CHECK(damped.largest_norm > 0.5 * cpu.largest_norm);

  const auto undamped = bench::train_in_lockstep(corpus, run.options, {bench::h100_warps, false});
  CHECK(undamped.largest_norm > 10 * cpu.largest_norm);
}

}  // namespace w2v::test
