// The commands on models, run as a user runs them.
#include <nlohmann/json.hpp>

#include "support/models.hpp"
#include "support/test.hpp"

namespace w2v::test {
namespace {

struct RoyalFolder : TempDir {
  RoyalFolder() {
    model_of({.words = {"man", "king", "woman", "queen", "\033[2J"},
              .input = {1, 0, 0, 1, 1, 0, 1, 0, 1, 1, 1, 1, -1, 0, 0},
              .counts = {50, 40, 30, 20, 10},
              .metadata = {{"dim", "3"},
                           {"unk", "false"},
                           {"fixed-window", "true"},
                           {"blocks-done", "1"},
                           {"blocks-total", "4"},
                           {"corpus-tokens", "12345"},
                           {"history", "first run\nsecond run"},
                           {"later", "addition"}}})
        .save(*this / "m.w2v");
  }

  nlohmann::json json_of(const std::string& command) const {
    const Outcome outcome = run(*this, command + " --json");
    REQUIRE(outcome.exit_code == 0);
    return nlohmann::json::parse(outcome.out);
  }
};

}  // namespace

TEST_CASE("similar and analogy print cosines and words") {
  const RoyalFolder folder;
  CHECK(run(folder, "w2v similar m.w2v queen -k 1").out == "Nearest to queen:\n  0.816  king\n");
  const std::string sum = "Nearest to king - man + woman:\n  0.975  queen\n -0.383  \\x1b[2J\n";
  CHECK(run(folder, "w2v similar m.w2v king - man + woman").out == sum);
  CHECK(run(folder, "printf '\\r\\nking - man + woman\\r\\n' | w2v similar m.w2v").out == sum);
  CHECK(run(folder, "w2v analogy m.w2v man king woman -k 1").out ==
        "man is to king as woman is to:\n  0.975  queen\n");
  CHECK(folder.json_of("w2v analogy m.w2v man king woman")["neighbours"][1]["word"] == "\033[2J");
  CHECK(folder.json_of("cat m.w2v | w2v similar - man")["results"][0]["neighbours"][0]["cosine"] ==
        0.707107);
}

TEST_CASE("an unknown word fails the command, but not the other queries") {
  const RoyalFolder folder;
  const Outcome one = run(folder, "w2v similar m.w2v Queen");
  CHECK(one.exit_code == 1);
  CHECK(one.err == "error: the model has no word 'Queen'; did you mean 'queen'?\n");

  const Outcome two = run(folder, "w2v similar m.w2v Queen man --json");
  CHECK(two.exit_code == 1);
  CHECK_THAT(two.err, ContainsSubstring("1 of 2 queries"));
  const nlohmann::json results = nlohmann::json::parse(two.out)["results"];
  CHECK(results[0].contains("error"));
  CHECK(results[1]["neighbours"].size() == 4);
}

TEST_CASE("eval always gives the coverage and the row limit") {
  const RoyalFolder folder;
  folder.write("a.txt", ": one\nman king woman queen\n: two\nman king woman girl\n");
  folder.write("p.csv", "man,king,3\nman,queen,2\nman,girl,1\n");
  CHECK(run(folder, "w2v eval m.w2v a.txt p.csv --restrict 1K").out ==
        "a.txt: accuracy 100.0% on 1 of 2 analogies (coverage 50.0%, row limit 1,000)\n"
        "  accuracy   correct  answered  questions  section\n"
        "    100.0%         1         1          1  one\n"
        "       n/a         0         0          1  two\n"
        "p.csv: Spearman 1.000, Pearson 1.000 on 2 of 3 pairs (coverage 66.7%, row limit 1,000)\n");
  const nlohmann::json result = folder.json_of("w2v eval m.w2v a.txt --restrict 2")["results"][0];
  CHECK(result["accuracy"].is_null());
  CHECK(result["coverage"] == 0);
}

TEST_CASE("info shows settings, progress and history") {
  const RoyalFolder folder;
  const std::string text = run(folder, "w2v info m.w2v").out;
  for (const char* part :
       {"Settings        --dim 3 --fixed-window\n", "unfinished, 25.0% done", "12,345",
        "History         first run\n                second run\n", "addition", "queen, \\x1b[2J"}) {
    CHECK_THAT(text, ContainsSubstring(part));
  }
  CHECK(folder.json_of("w2v info m.w2v")["finished"] == false);
}

TEST_CASE("export writes counts, and can write into a pipe") {
  const RoyalFolder folder;
  CHECK(folder.json_of("w2v export m.w2v -o v.npy --top 2 --counts c.txt")["files"] ==
        nlohmann::json{"v.npy", "v.words.txt", "c.txt"});
  CHECK(read_file(folder / "c.txt") == "man 50\nking 40\n");
  CHECK(run(folder, "w2v export v.npy -o /dev/stdout --format glove | cat").out ==
        "man 1.0 0.0 0.0\nking 1.0 1.0 0.0\n");
  CHECK_THAT(run(folder, "w2v export v.npy -o v.bin --counts d.txt").err,
             ContainsSubstring("no counts"));
}

TEST_CASE("export never spoils what it reads, or a word list in use") {
  const RoyalFolder folder;
  REQUIRE(run(folder, "w2v export m.w2v -o v.npy && ln -s m.w2v link.w2v").exit_code == 0);
  const std::string model = read_file(folder / "m.w2v");
  const std::string words = read_file(folder / "v.words.txt");
  const std::vector<std::string> names = folder.names();
  for (const std::string arguments :
       {"m.w2v -o m.w2v --top 1", "m.w2v -o link.w2v --top 1", "m.w2v -o x.bin --counts m.w2v",
        "m.w2v -o x.bin --counts ./x.bin", "v.npy -o v.words.txt", "v.npy -o v.safetensors --top 1",
        "m.w2v -o v.safetensors --top 1"}) {
    CAPTURE(arguments);
    CHECK(run(folder, "w2v export " + arguments).exit_code == 2);
  }
  CHECK(read_file(folder / "m.w2v") == model);
  CHECK(read_file(folder / "v.words.txt") == words);
  CHECK(folder.names() == names);
  CHECK(run(folder, "w2v export v.npy -o v.safetensors").exit_code == 0);
}

TEST_CASE("export and info check the vectors that a query takes on trust") {
  const RoyalFolder folder;
  std::string bytes = read_file(folder / "m.w2v");
  bytes[bytes.size() - 20] ^= 1;
  folder.write("m.w2v", bytes);
  CHECK(run(folder, "w2v similar m.w2v man").exit_code == 0);
  for (const char* command : {"w2v info m.w2v", "w2v export m.w2v -o v.bin"}) {
    CHECK_THAT(run(folder, command).err, ContainsSubstring("do not match their checksum"));
  }
}

TEST_CASE("plot gives the same bytes for the same seed") {
  const RoyalFolder folder;
  CHECK(folder.json_of("w2v plot m.w2v -o a.svg --words 'man, king' --neighbours 1")["words"] == 3);
  run(folder, "w2v plot m.w2v -o b.svg --words man --words king --neighbours 1");
  run(folder, "w2v plot m.w2v -o c.svg --words man,king --neighbours 1 --seed 2");
  CHECK(read_file(folder / "a.svg") == read_file(folder / "b.svg"));
  CHECK(read_file(folder / "a.svg") != read_file(folder / "c.svg"));
}

}  // namespace w2v::test
