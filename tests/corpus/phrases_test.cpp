#include <cmath>

#include "support/texts.hpp"
#include "w2v/train.hpp"

namespace w2v::test {
namespace {

Options with_phrases(std::uint32_t passes, double threshold) {
  Options options = keep_all();
  options.phrases = passes;
  options.phrase_threshold = threshold;
  options.phrase_min_count = 2;
  return options;
}

/// Among lines of words that stand together by chance alone.
std::string among_others(const std::string& lines) {
  return repeated(lines, 10) + random_text(3000, 30, 10);
}

std::string first_lines(const Corpus& corpus, std::size_t count) {
  const std::string text = text_of(corpus);
  std::size_t end = 0;
  while (count-- > 0) end = text.find('\n', end) + 1;
  return text.substr(0, end);
}

}  // namespace

TEST_CASE("each pass joins pairs from the left, and never across lines") {
  const std::string text = among_others("New York City\nAlone\nToo\n");
  CHECK(first_lines(read_bytes(text, with_phrases(1, 20)), 3) == "New_York City\nAlone\nToo\n");
  CHECK(first_lines(read_bytes(text, with_phrases(2, 20)), 3) == "New_York_City\nAlone\nToo\n");
}

TEST_CASE("connectors stand only inside a phrase") {
  Options options = with_phrases(1, 20);
  options.connectors = {"Of", "The"};
  CHECK(first_lines(read_bytes(among_others("The Eye Of The Storm Of\n"), options), 1) ==
        "The Eye_Of_The_Storm Of\n");
}

TEST_CASE("a pair is joined just above its score") {
  // a and b come 4 and 5 times, together 3 times, in 12 tokens. There are 3 words and 3 pairs.
  const std::string text = "a b\na b\na b\na c\nc b\nb\nc\n";
  const auto joins = [&](PhraseScore score, double threshold) {
    Options options = with_phrases(1, threshold);
    options.phrase_score = score;
    return text_of(read_bytes(text, options)).starts_with("a_b");
  };
  const double word2phrase = (3.0 - 2) / (4 * 5) * (3 + 3);
  CHECK(joins(PhraseScore::word2phrase, word2phrase - 1e-9));
  CHECK_FALSE(joins(PhraseScore::word2phrase, word2phrase + 1e-9));
  const double npmi = std::log(3.0 * 12 / (4 * 5)) / -std::log(3.0 / 12);
  CHECK(joins(PhraseScore::npmi, npmi - 1e-9));
  CHECK_FALSE(joins(PhraseScore::npmi, npmi + 1e-9));
}

TEST_CASE("phrases do not depend on threads or memory") {
  const std::string text = random_text(400'000, 60'000, GENERATE(15, 1'000'000));
  Options options = with_phrases(2, 0.3);
  options.phrase_score = PhraseScore::npmi;
  options.phrase_min_count = 1;
  const Corpus roomy = read_bytes(text, options);
  CHECK(roomy.tokens() < 390'000);
  options.count_memory = 1 << 20;
  CHECK(same_corpus(read_bytes(text, options), roomy));
}

TEST_CASE("a model keeps its phrases for queries and for updates") {
  const TempDir dir;
  Options options = with_phrases(2, 20);
  options.connectors = {"Of"};
  options.device = "cpu";
  options.dim = 4;
  options.sample = 0;
  options.output = dir / "model.w2v";
  train({dir.write("text", among_others("New York City\nBank Of Japan\n"))}, options);
  const Model model = Model::load(options.output);
  CHECK(model.join_phrases({"In", "New", "York", "City"}) ==
        std::vector<std::string>{"In", "New_York_City"});
  CHECK(model.find("Bank Of Japan") == model.row("Bank_Of_Japan"));
  CHECK_THAT(run(dir, "w2v similar model.w2v 'New York City - Bank Of Japan'").out,
             ContainsSubstring("Nearest to New_York_City - Bank_Of_Japan:"));

  const Model updated = train({dir.write("more", "New York City Bank Of Japan\n")},
                              {.device = "cpu", .init = options.output});
  CHECK(updated.size() == model.size());
  CHECK(updated.counts()[updated.row("New York City")] == 11);
}

}  // namespace w2v::test
