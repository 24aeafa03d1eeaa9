// Vectors as other tools and people save them.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "support/archives.hpp"
#include "support/test.hpp"
#include "w2v/error.hpp"
#include "w2v/model.hpp"

namespace w2v::test {
namespace {

/// "word=0.5,0.25 ..."
std::string rows_in(std::string_view bytes, const LoadOptions& options = {},
                    Observer& observer = no_observer()) {
  const TempDir dir;
  const Model model = Model::load(dir.write("model", bytes), options, observer);
  std::string text;
  for (std::size_t row = 0; row < model.size(); ++row) {
    text += fmt::format("{}{}={}", row > 0 ? " " : "", model.word(row),
                        fmt::join(model.vectors().row(row), ","));
  }
  return text;
}

template <class T>
std::string raw(std::initializer_list<T> values) {
  return {reinterpret_cast<const char*>(values.begin()), values.size() * sizeof(T)};
}

std::string array_file(std::string_view type, std::string_view shape, const std::string& data) {
  const std::string header =
      fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}), }}\n", type, shape);
  return fmt::format("\x93NUMPY\x01{}{}{}{}", '\0',
                     raw({static_cast<std::uint16_t>(header.size())}), header, data);
}

const std::string two_rows = "a=0.5,0.25 b=-1.5,2";

}  // namespace

TEST_CASE("vectors are read from tables, lists and archives") {
  const std::string text = "2 2\na 0.5 0.25\nb -1.5 2\n";
  const std::string matrix = array_file("<f4", "2, 2", raw({0.5F, 0.25F, -1.5F, 2.0F}));
  const std::string bytes = GENERATE_COPY(
      as<std::string>(), "a,0.5,0.25\nb,-1.5,2\n",
      "\xef\xbb\xbfword,x,y\r\n\"a\",0.5,0.25\r\n\r\nb, -1.5, 2\r\n",
      ",0,1\na,0.5,0.25\nb,-1.5,2\n", "My vectors\nword;0;1\na;0,5;0,25\nb;-1,5;2\n",
      "My vectors,,,\nword,x,y,\na,0.5,0.25,\nb,-1.5,2,\n", ",word,0,1\n0,a,0.5,0.25\n1,b,-1.5,2\n",
      "0,1,word\n0.5,0.25,a\n-1.5,2,b\n", "word,embedding\na,\"[0.5, 0.25]\"\nb,\"[-1.5, 2]\"\n",
      "a\t[0.5,0.25]\nb\t[-1.5,2]\n", "a 0.5,0.25\nb -1.5,2\n", "word 0 1\na 0.5 0.25\nb -1.5 2\n",
      "word\tV1\tV2\na\t0.5\t0.25\nb\t-1.5\t2\n", "V1 V2\na 0.5 0.25\nb -1.5 2\n",
      zip({{"README", "Vectors"}, {"v/a.vec", text}}), gzip(tar({{"a.vec", text}})),
      seven_zip({{"a.vec", text}}), compressed("xz", text),
      zip({{"w.npy", array_file("<U2", "2,", raw({U'a', U'\0', U'b', U'\0'}))}, {"v.npy", matrix}}),
      zip({{"v.npy", matrix},
           {"w.npy", array_file("|S1", "2,", "ab")},
           {"n.npy", array_file("<i4", "2,", raw({1, 2}))}}),
      zip({{"v.npy", matrix}, {"words.txt", "a\nb\n"}}));
  CAPTURE(bytes.substr(0, 60));
  CHECK(rows_in(bytes) == two_rows);
}

TEST_CASE("a vector that counts is not taken for the names of columns") {
  CHECK(rows_in("a 0 1\nb 0.5 2\n") == "a=0,1 b=0.5,2");
  CHECK(rows_in("word 1 2 3 4\nb 4 3 2 1\n") == "word=1,2,3,4 b=4,3,2,1");
  CHECK(rows_in("7,0.5,1\n12,2,3\n") == "7=0.5,1 12=2,3");
}

TEST_CASE("a binary word may have spaces in it, or be one") {
  const std::string end = GENERATE("", "\n");
  const std::string word = GENERATE("a b", "new york", "a b c", "ab cdefg");
  const std::string numbers = raw({0.1F, -0.7F, 0.3F}) + end;
  const std::string row = "=0.1,-0.7,0.3";
  CAPTURE(end, word);
  CHECK(rows_in("3 3\nx " + numbers + word + " " + numbers + "y " + numbers) ==
        "x" + row + " " + word + row + " y" + row);
  CHECK(rows_in("2 3\n" + word + " " + numbers + "y " + numbers) == word + row + " y" + row);
  CHECK(rows_in("2 3\nx " + numbers + word + " " + numbers) == "x" + row + " " + word + row);

  MessageLog log;
  CHECK(rows_in("3 3\nx " + numbers + "  " + numbers + "y " + numbers, {}, log) ==
        "x" + row + " y" + row);
  CHECK_THAT(log.warnings, ContainsSubstring("only white space") && ContainsSubstring("row 2"));
  CHECK(rows_in("3 2\na 0.5 0.25\n  1.5 1.5\nb -1.5 2\n") == two_rows);
}

TEST_CASE("words are read in the encoding that is named") {
  const LoadOptions windows{.encoding = "CP932"};
  CHECK(rows_in("1 2\n\x95\x5c 0.5 2\n", windows) == "表=0.5,2");
  CHECK(rows_in("\x95\x5c,0.5,2\n", windows) == "表=0.5,2");
  CHECK(rows_in("2 1\n\x95\x5c " + raw({0.3F}) + "b " + raw({-0.7F}), windows) == "表=0.3 b=-0.7");
  CHECK(rows_in(raw({u'a', u' ', u'1', u'.', u'5'}), {.encoding = "UTF-16LE"}) == "a=1.5");
  CHECK_THROWS_AS(rows_in("a 1.5", {.encoding = "none"}), UsageError);
}

TEST_CASE("a format that is not read is named") {
  const std::string matrix = array_file("<f4", "1, 1", raw({0.5F}));
  const auto [bytes, name] = GENERATE_COPY(table<std::string, std::string>({
      {"2 2\na " + raw({0.1, 0.2}) + "\nb " + raw({0.3, 0.4}) + "\n", "float64"},
      {"2 2\na " + raw<std::uint16_t>({0x3555, 0xb801}) + "b " +
           raw<std::uint16_t>({0x3c01, 0x3401}),
       "float16"},
      {raw({100, 5, 5, 5, 5, 1, 2, 2, 0, 3, 6, 100}), "fastText"},
      {"2 1 9\nB64:YQ== 0.5\nB64:Yg== 1.5\n", "deeplearning4j"},
      {R"({"a": [0.5, 1], "b": [2, 3]})", "JSON"},
      {"<!DOCTYPE html>\n<html>", "web page"},
      {"PAR1\x15\x04", "Parquet"},
      {"\x89HDF\r\n\x1a\n", "HDF5"},
      {"a,x,0.5\nb,y,1.5\n", "CSV"},
      {"a,0.5,1\nb,0.5,1\nc,0.5\n", "line 3 has 1 number"},
      {zip({{"a.vec", "a 0.5"}, {"b.vec", "b 0.5"}}), "several files"},
      {zip({{"a.npy", matrix}, {"b.npy", matrix}}), "'a.npy', 'b.npy'"},
      {zip({{"a.npy", matrix}, {"b.npy", array_file("|O", "1,", "x")}}), "pickled"},
  }));
  CHECK_THROWS_WITH(rows_in(bytes), ContainsSubstring(name));
}

TEST_CASE("CSV and pgvector keep words as text") {
  const TempDir dir;
  const Model model = Model::load(dir.write("in.csv", "\"a,\"\"b\",0.5,2\nc\\ d,1,2\n=1+1,1,2\n"));
  MessageLog log;
  model.save(dir / "out.csv", {}, log);
  CHECK(read_file(dir / "out.csv") ==
        "word,d0,d1\n\"a,\"\"b\",0.5,2.0\nc\\ d,1.0,2.0\n%3D1+1,1.0,2.0\n");
  CHECK_THAT(log.warnings, ContainsSubstring("%3D1+1"));
  model.save(dir / "out.pgvector");
  CHECK(read_file(dir / "out.pgvector") ==
        "a,\"b\t[0.5,2.0]\nc\\\\ d\t[1.0,2.0]\n=1+1\t[1.0,2.0]\n");
  CHECK(rows_in(read_file(dir / "out.pgvector")) == rows_in(read_file(dir / "in.csv")));
}

TEST_CASE("a word without its tag leads to the tagged ones") {
  const TempDir dir;
  const Model model = Model::load(
      dir.write("model", "bank_NOUN 0.5\nbank|VERB 1.5\n/c/en/bank 1.5\nbanker_NOUN 2.5\n"));
  CHECK_THROWS_WITH(model.row("Bank"),
                    ContainsSubstring("did you mean 'bank_NOUN', 'bank|VERB' or '/c/en/bank'?"));
}

}  // namespace w2v::test
