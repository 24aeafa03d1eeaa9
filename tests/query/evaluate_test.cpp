#include <cmath>

#include "support/models.hpp"
#include "support/test.hpp"

namespace w2v::test {
namespace {

/// Its axes are: a person, royal, female.
Evaluation score_of(const std::string& text, std::size_t row_limit = 100) {
  const Model model =
      model_of({{"man", "King", "woman", "KING", "queen", "Straße", "Queen"},
                {1, 0, 0, 1, 1, 0, 1, 0, 1, 1, 1, 1.1F, 1, 1, 2, -3, 4, 0, 0, 0, -1}});
  const TempDir folder;
  return model.evaluate(folder.write("set.txt", text), row_limit);
}

}  // namespace

TEST_CASE("analogies follow gensim's rules") {
  // KING is the nearest row to the first answer, and must be passed over as a form of "king".
  const std::string text =
      "\ufeff# a comment\r\n: royal\r\nMan king woman QUEEN\r\n\r\nman\tking  woman STRASSE\r\n"
      ": other\nman king woman unknown";
  const Evaluation all = score_of(text);
  CHECK(all.kind == Evaluation::Kind::analogies);
  CHECK(all.questions == 3);
  CHECK(all.answered == 2);
  CHECK(all.accuracy == 0.5);
  REQUIRE(all.sections.size() == 2);
  CHECK(all.sections[0].name == "royal");
  CHECK(all.sections[0].correct == 1);
  CHECK(all.sections[1].questions == 1);
  CHECK(all.sections[1].answered == 0);

  CHECK(score_of(text, 5).accuracy == 1);
  CHECK(std::isnan(score_of(text, 4).accuracy));
  CHECK(score_of("man king woman queen").accuracy == 1);
  CHECK(score_of("man king woman man", 3).accuracy == 0);  // no row is left to answer with
}

TEST_CASE("pair files are read however they are laid out") {
  const std::string text = GENERATE(
      "# Word 1\tWord 2\tHuman\nman\tman\t9.5\nman\tking\t4\nman\tstrasse\t4\nman\tnew york\t1\n",
      "man man 9.5\r\n\r\nman  king 4\r\nman strasse 4\r\nman x 1",
      "\ufeffWord 1,Word 2,Human (mean),1,2\nman,man,9.5,1,1\nman, king, 4,2,2\nman,strasse,4,3,3\n"
      "man,\"a, \"\"b\"\"\",1,4,4\n",
      "Our "
      "ratings\nw1;w2;score\n\"man\";\"man\";\"9,5\"\nman;king;4\n;;\nman;strasse;4,0\nman;x;1\n",
      ",a,b,pos,score\n0,man,man,N,9.5\n1,man,king,N,4\n2,man,strasse,N,4\n3,man,x,N,1\n");
  CAPTURE(text);
  const Evaluation pairs = score_of(text);
  CHECK(pairs.kind == Evaluation::Kind::word_pairs);
  CHECK(pairs.questions == 4);
  CHECK(pairs.answered == 3);
  // SciPy's figures for ratings 9.5, 4, 4 and cosines 1, 0.7071, -0.6.
  CHECK(pairs.pearson == Approx(0.6414329));
  CHECK(pairs.spearman == Approx(0.8660254));
}

TEST_CASE("a correlation of too few or of equal ratings is undefined") {
  CHECK(std::isnan(score_of("man king 1\n").pearson));
  CHECK(std::isnan(score_of("man king 0.1\nman queen 0.1\nman man 0.1\n").spearman));
}

TEST_CASE("a line that fits nothing is an error, not a silent skip") {
  const auto [text, cause] = GENERATE(table<std::string, std::string>({
      {"# nothing\n", "no analogies or rated word pairs"},
      {": s\na b c d\na b c\n", "line 3 is 'a b c'"},
      {"a b 1\nc d 2\n\ne f high\n", "line 4 is 'e f high'"},
      {"w1,w2,score\na,b,n/a\nc,d,2\n", "line 2 is 'a,b,n/a'"},
      {"a b 1\nc\xe9 d 2\n", "line 2 is not UTF-8"},
      {"1 2 3 4\n5 6 7 8\n", "could be analogies or rated pairs"},
  }));
  CHECK_THROWS_WITH(score_of(text), ContainsSubstring("set.txt: ") && ContainsSubstring(cause));
}

}  // namespace w2v::test
