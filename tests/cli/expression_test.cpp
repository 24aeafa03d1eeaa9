#include "cli/expression.hpp"

#include "support/models.hpp"
#include "support/test.hpp"
#include "w2v/error.hpp"

namespace w2v::test {

using cli::parse_expression;

TEST_CASE("sums are read as people type them") {
  const Model model =
      model_with_words({"king", "man", "woman", "c++", "x-ray", "-", "new york", "-1"});
  const auto read = [&](const char* typed) { return parse_expression(model, typed).text; };
  for (const char* typed : {"king - man + woman", " king  -man\t+woman", "king-man+woman"}) {
    CHECK(read(typed) == "king - man + woman");
  }
  for (const char* word : {"c++", "x-ray", "-", "new york", "-1", "king-man", "g++"}) {
    CHECK(parse_expression(model, word).plus == std::vector<std::string>{word});
  }
  CHECK(read("c++ x-ray - -1") == "c++ + x-ray - -1");
  CHECK(parse_expression(model, "- man + king").minus == std::vector<std::string>{"man"});
  CHECK_THROWS_AS(read("king +"), UsageError);
}

TEST_CASE("sums are read as a Japanese keyboard types them") {
  const Model model = model_with_words({"王", "男", "女", "Ａ－１", "コーヒー"});
  const auto read = [&](const char* typed) { return parse_expression(model, typed).text; };
  for (const char* typed :
       {"王　－　男　＋　女　", "王－男＋女", "王 ー 男 + 女", "王　−男　＋女"}) {
    CHECK(read(typed) == "王 - 男 + 女");
  }
  CHECK(read("Ａ－１　コーヒー") == "Ａ－１ + コーヒー");
}

}  // namespace w2v::test
