#include <cmath>

#include "support/models.hpp"
#include "support/test.hpp"
#include "w2v/error.hpp"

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
      ",a,b,pos,score\n0,man,man,N,9.5\n1,man,king,N,4\n2,man,strasse,N,4\n3,man,x,N,1\n",
      "id\tword1\tword2\tscore\np1\tman\tman\t9."
      "5\np2\tman\tking\t4\np3\tman\tstrasse\t4\np4\tman\tx\t1\n",
      "Pair,,Judged\nword1,word2,score\nman,man,9.5\nman,king,4\nman,strasse,4\nman,x,1\n",
      "word1読み,word2読み,word1,word2,score\nu,v,man,man,9.5\nv,u,man,king,4\nu,w,man,strasse,4\n"
      "w,v,man,x,1\n",
      "p1 man man 9.5\np2 man king 4\np3 man strasse 4\np4 man x 1\n",
      "\tSD\tSimilarity\tWord 2\tWord "
      "1\n0\t1\t9.5\tman\tman\n1\t2\t4\tking\tman\n2\t3\t4\tstrasse\tman\n3\t7\t1\tx\tman\n",
      "w1 w2 sim\n1 man man 9.5\n2 man king 4\n3 man strasse 4\n4 man x 1\n",
      "man,man,9,10,9.5\nman,king,7,1,4\nman,strasse,2,6,4\nman,x,2,0,1\n",
      "man\t\tman\t9.5\nman\tking\t\t4\n\tman\tstrasse\t4\nman\tx\t1\n",
      "#ratings of ours\nman man 9.5\nman king 4\n# man queen 3\nman strasse 4\n#tag man 1\n");
  CAPTURE(text);
  const Evaluation pairs = score_of(text);
  CHECK(pairs.kind == Evaluation::Kind::word_pairs);
  CHECK(pairs.questions == 4);
  CHECK(pairs.answered == 3);
  // SciPy's figures for ratings 9.5, 4, 4 and cosines 1, 0.7071, -0.6.
  CHECK(pairs.pearson == Approx(0.6414329));
  CHECK(pairs.spearman == Approx(0.8660254));
}

TEST_CASE("a row with an empty cell is skipped and counted, and the columns are named") {
  const Evaluation pairs =
      score_of(",w1,w2,score,sd\n0,man,man,9,1\n1,man,king,,2\n2,man,queen,3,1\n3,,,,\n");
  CHECK(pairs.questions == 2);
  CHECK(pairs.skipped == 2);
  CHECK(pairs.columns == std::vector<std::size_t>{2, 3, 4});
  CHECK(pairs.file_columns == 5);
}

TEST_CASE("analogies may be a table, whose categories are its sections") {
  const Evaluation score = score_of(
      ",type,word1,word2,word3,target\n0,royal,man,king,woman,queen\n"
      "1,other,man,king,woman,man\n");
  CHECK(score.accuracy == 0.5);
  REQUIRE(score.sections.size() == 2);
  CHECK(score.sections[1].name == "other");
}

TEST_CASE("columns that are named are followed") {
  const Model model = model_of({{"a", "b", "c"}, {1, 0, 1, 1, 0, 1}});
  const TempDir folder;
  const fs::path file = folder.write("set", "left,right,x,y,z\na,b,1,9,4\na,c,7,2,5\n");
  CHECK_THROWS_WITH(model.evaluate(file), ContainsSubstring("--columns"));
  CHECK(model.evaluate(file, Model::usual_row_limit, {"1", "2", "3"}).pearson == Approx(-1));
  CHECK(model.evaluate(file, Model::usual_row_limit, {"Left", "right", "y"}).pearson == Approx(1));
  CHECK_THROWS_WITH(model.evaluate(file, Model::usual_row_limit, {"1", "2", "6"}),
                    ContainsSubstring("no column '6'"));
  CHECK_THROWS_WITH(model.evaluate(file, Model::usual_row_limit, {"0", "2", "3"}),
                    ContainsSubstring("no column '0'"));
  CHECK_THROWS_AS(model.evaluate(file, Model::usual_row_limit, {"1", "2"}), UsageError);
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
      {"a b 1 5 2\nc d 4 0 6\n", "one rater's"},
      {"man\tmen/mans\nking\tkings\n", "BATS"},
      {"a,b,n/a\nc,d,2\ne,f,3\n", "line 1 is 'a,b,n/a'"},
      {"1 2 3 4\n5 6 7 8\n", "could be analogies or rated pairs"},
  }));
  CHECK_THROWS_WITH(score_of(text), ContainsSubstring("set.txt: ") && ContainsSubstring(cause));
}

}  // namespace w2v::test
