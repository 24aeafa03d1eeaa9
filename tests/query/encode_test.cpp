#include "w2v/encode.hpp"

#include <fmt/format.h>

#include "support/models.hpp"
#include "support/shop.hpp"

namespace w2v::test {
namespace {

using Texts = std::vector<std::string_view>;

/// Of 100 tokens, 90 are "the".
Model small_model() {
  Contents contents{{"the", "cat", "dog"}, {1, 0, 0, 1, 0, -1}};
  contents.counts = {90, 9, 1};
  return model_of(contents);
}

}  // namespace

TEST_CASE("a text's vector is a mean in which common words weigh less") {
  const auto [vectors, counts] =
      encode(small_model(), Texts{"the cat unicorn", "", "unicorn", "dog dog"});
  const double the = std::log(1 + 100 / 90.0), cat = std::log(1 + 100 / 9.0);
  CHECK(vectors[0] == Approx(the / (the + cat)));
  CHECK(vectors[1] == Approx(cat / (the + cat)));
  CHECK(std::vector(vectors.begin() + 2, vectors.end()) == std::vector<float>{0, 0, 0, 0, 0, -1});
  CHECK(counts.unknown_texts == 2);
  CHECK(counts.words == 6);
  CHECK(counts.unknown_words == 2);
  const std::vector<float> unit =
      encode(small_model(), Texts{"the cat"}, {.normalize = true}).vectors;
  CHECK(std::hypot(unit[0], unit[1]) == Approx(1));
}

TEST_CASE("every record of a file keeps its row, on any number of threads") {
  std::mt19937 random(GENERATE(1, 2));
  std::vector<std::string> texts(random() % 2 + 30'000);
  for (std::string& text : texts) {
    for (unsigned words = random() % 5; words > 0; --words)
      text += std::array{"the ", "cat ", "dog ", "text "}[random() % 4];
  }
  const auto [header, form] =
      GENERATE(table<std::string, std::string>({{"", "{}\n"},
                                                {"", "{}\r\n"},
                                                {"id,text\n", "1,\"{}\n\"\n"},
                                                {"text,note\n", "{},\n"},
                                                {"text\n", "{}\n"},
                                                {"", "{{\"text\": \"{}\\n\"}}\n"}}));
  std::string file = header;
  for (const std::string& text : texts) file += fmt::format(fmt::runtime(form), text);
  const TempDir dir;
  const EncodeOptions options{
      .reading = {.threads = GENERATE(1U, 5U), .field = header.empty() ? "" : "text"}};
  CAPTURE(header, form);
  const EncodedTexts encoded = encode_files(small_model(), {dir.write("file", file)}, options);
  CHECK(encoded.counts.texts == texts.size());
  CHECK((encoded.vectors == encode(small_model(), Texts(texts.begin(), texts.end())).vectors));
}

TEST_CASE("a last line needs no line end, and a record with no text is zeros") {
  const TempDir dir;
  const auto [file, rows] = GENERATE(table<std::string, std::uint64_t>(
      {{"cat", 1},
       {"cat\n", 1},
       {"cat\n\n", 2},
       {"\ncat", 2},
       {"cat\rdog\r", 2},
       {"<p>cat</p>\ndog\n\nthe\n", 4},
       {"id,text\n1,\"the cat:\n1,dog\n2,dog\"\nid,text\n,\n", 3},
       {"{\"text\": \"cat\"}\n{\"id\": 2}\n{\"text\": null}\n", 3}}));
  CAPTURE(file);
  const EncodeOptions options{.reading = {.field = file.starts_with("id") ? "text" : ""}};
  CHECK(encode_files(small_model(), {dir.write("file", file)}, options).counts.texts == rows);
}

TEST_CASE("texts are encoded with the model's tokenizer, phrases, subwords and column") {
  const Shop shop;
  std::string table = "title,text\n";
  for (int i = 0; i < 600; ++i)
    table += fmt::format("Street{} New York: road{}!,other\n", i % 60, i % 61);
  shop.write("t.csv", table);
  shop.works(
      "w2v train t.csv --field title --tokenize words --dim 4 --epochs 1 --subwords 3-4 --phrases "
      "1 --phrase-score npmi --phrase-threshold 0.9");
  const Model model = Model::load(shop / "t.w2v");
  const std::vector<float> vectors = encode(model, Texts{"NEW <b>York</b>.", "Streets"}).vectors;
  for (std::size_t i = 0; i < 4; ++i) {
    CHECK(vectors[i] == Approx(model.vector("new_york")[i]));
    CHECK(vectors[4 + i] == Approx(model.vector_for("streets")[i]));
  }
  CHECK(encode_files(model, {shop / "t.csv"}).counts.words == 1800);
  CHECK(encode_files(model, {shop.write("lines", "New York, again\n")}).counts.words == 2);
  CHECK_THAT(shop.works("cat t.csv | w2v encode t.w2v - -o v.npy --json").out,
             ContainsSubstring("\"words\":1800"));
  shop.refuses("w2v export t.w2v --format model2vec -o folder", "joins words into phrases");
  CHECK_FALSE(fs::exists(shop / "folder"));
}

TEST_CASE("an export that sentence-transformers cannot load says so") {
  const Shop shop;
  small_model().save(shop / "m.w2v");
  const std::string dtype = GENERATE("float16", "int8");
  const std::string told =
      shop.works("w2v export m.w2v --format model2vec -o folder --dtype " + dtype).err;
  CHECK(occurrences(told, "sentence-transformers does not") == (dtype == "int8" ? 1 : 0));
}

TEST_CASE("encode replaces only its own files, and leaves none if the input is damaged") {
  const Shop shop;
  small_model().save(shop / "m.w2v");
  shop.write("texts", "cat\nunicorn\n");
  const std::string name = GENERATE("v.npy", "v.safetensors", "v.csv", "v.tsv.gz");
  const std::string command = "w2v encode m.w2v texts -o " + name;
  CHECK_THAT(shop.works(command + "; " + command).err, ContainsSubstring("1 record had no word"));
  if (name == "v.csv") CHECK(read_file(shop / name) == "d0,d1\n0.0,1.0\n0.0,0.0\n");
  shop.write("damaged", lines(50'000, R"({"text": "cat"})") + "{\"text\": \n");
  shop.refuses("w2v encode m.w2v damaged --threads 4 -o " + name, "line 50001");
  shop.refuses("w2v encode m.w2v texts -o d1.csv", "is not a file of encoded texts");
  shop.refuses("w2v encode m.w2v d1.csv --field user -o d1.csv --overwrite", "also an input");
  shop.write("one.csv", "review\nthe cat\ndog\n");
  shop.refuses("w2v encode m.w2v one.csv -o w.npy", "may have a header");
  CHECK_THAT(shop.works("w2v encode m.w2v one.csv -o w.npy --field review").err,
             ContainsSubstring("Wrote 2 x 2"));
  shop.refuses("w2v encode m.w2v d1.csv -o w.npy", "no column that is plainly text");
  shop.refuses("w2v encode m.w2v texts -o v.bin", "end it in .npy");
}

}  // namespace w2v::test
