// Tables, graphs and dumps as they are published: no row is lost or merged unseen.
#include <fmt/format.h>

#include "corpus/corpus_data.hpp"
#include "support/archives.hpp"
#include "support/texts.hpp"

namespace w2v::test {
namespace {

const Options edges = with({{"corpus-format", "edges"}});
const Options by_number = with({{"session", "1"}, {"item", "2"}});

std::uint64_t graph_in(std::string_view bytes, const Options& options = edges) {
  return read_bytes(bytes, options).data().fingerprint;
}

}  // namespace

TEST_CASE("a stray quote in a TSV swallows no row") {
  const Corpus log = read_bytes("u0\t\"Heroes\nu1\ta\nu1\tb\nu2\tBlue 12\"\nu2\tc\n", by_number);
  CHECK(log.tokens() == 5);
  CHECK(text_of(read_bytes("id\ttext\tuser\n1\t\"a b\tx\n2\tc d\"\ty\n3\te\tz\n")) ==
        "\"a b\nc d\"\ne\n");
  CHECK(read_bytes("v\t\"open\n" + repeated("v\tw\n", 100'000), by_number).tokens() == 100'001);
  CHECK(text_of(read_bytes("id\ttext\n1\t\"a b\nc\td\"\n2\te\n")) == "a b\nc d\ne\n");
}

TEST_CASE("a log may have double colons, a header above numbers, and anonymous visitors") {
  CHECK(text_of(read_bytes("1::a::5\n1::b::4\n", by_number)) == "a b\n");
  CHECK(text_of(read_bytes("basket,article\n1,7\n1,8\n", by_number)) == "7 8\n");
  CHECK(text_of(read_bytes("u,None\nNone,b\nnan,c\nu,NA\n", by_number)) == "None NA\n");
}

TEST_CASE("the unit of time comes from all rows, which must agree") {
  const Options timed = with({{"session", "1"}, {"item", "2"}, {"time", "3"}, {"gap", "30m"}});
  CHECK(text_of(read_bytes("u,a,0\nu,b,1700000000000\nu,c,1700000005000\n", timed)) == "a\nb c\n");
  CHECK_THROWS_WITH(read_bytes("u,a,1700000000000\nu,b,1700090000\n", timed),
                    ContainsSubstring("read as milliseconds"));
}

TEST_CASE("a file of a folder that differs from the others stops the run") {
  const TempDir dir;
  dir.write("log/1.csv", "user,item\nu,a\nu,b\n");
  dir.write("log/2.csv", "user,sku\nv,a\nv,b\n");
  CHECK_THROWS_WITH(Corpus::read({dir / "log"}, with({{"session", "user"}, {"item", "item"}})),
                    ContainsSubstring("2.csv has no column"));
  dir.write("texts/1.jsonl", "{\"text\": \"a b\"}\n");
  dir.write("texts/2.jsonl", "{\"text\": \"a\n{\"text\": \"c d\"}\n");
  CHECK_THROWS_WITH(Corpus::read({dir / "texts"}, keep_all()), ContainsSubstring("line 1 is not"));
}

TEST_CASE("a session may be an array of objects, and NaN is no text") {
  CHECK(text_of(read_bytes(R"({"clicks": [{"sku": 1}, {"sku": "b"}]})",
                           with({{"field", "clicks.sku"}}))) == "1 b\n");
  CHECK(text_of(read_bytes("{\"text\": NaN}\n{\"text\": \"a b\"}\n")) == "a b\n");
  CHECK_THROWS_WITH(read_bytes("{'text': 'a'}\n{'text': 'b'}\n"), ContainsSubstring("json.dumps"));
}

TEST_CASE("comments, banners and headings are told from edges") {
  const std::string ring = "1 2\n2 3\n3 4\n4 5\n5 6\n6 1\n";
  const std::string above = GENERATE("%%MatrixMarket matrix\n%-------\n6 6 6\n",
                                     "%MatrixMarket matrix\n6 6 6\n", "#Drug Gene\n", "## Notes\n");
  CHECK(graph_in(above + ring) == graph_in(ring));
  CHECK(graph_in("%%MatrixMarket matrix\n2 2 1\n1 2 -4\n",
                 with({{"corpus-format", "edges"}, {"field", "1,2"}})) == graph_in("1 2\n"));
  CHECK(graph_in("7  1\n1\t2\n2\t3\n") == graph_in("7 1\n1 2\n2 3\n"));
  CHECK(read_bytes("play ##ing\n##ing sing\n##ed walk\n", edges).vocabulary_size() == 5);
  MessageLog log;
  read_bytes("alice bob\nalice carol\n" + ring, edges, log);
  CHECK_THAT(log.notes, ContainsSubstring("Skipped 2 rows above the data"));
}

TEST_CASE("a weight may be in JSON, or as NumPy prints it") {
  const std::string weight = GENERATE("{\"weight\": 9}", "{'weight': np.float64(9.0)}");
  CHECK(graph_in("a b " + weight + "\nb c {}\n") == graph_in("a b 9\nb c 1\n"));
}

TEST_CASE("a graph that would be misread is refused by name") {
  const auto [text, cause] = GENERATE(table<std::string, std::string>({
      {"%%MatrixMarket matrix coordinate pattern general\n3 3 5\n1 2\n2 3\n", "2 of the 5 edges"},
      {"4 3\n2 3 4\n1\n1\n1\n", "METIS"},
      {"1 2 1082040961\n2 3 1082155839\n", "looks like times"},
      {"*Vertices 2\n1 a\n2 b\n*Edges\n1 2\n", "Pajek"},
      {"graph [\n node [\n id 1\n ]\n]\n", "GML"},
      {"<?xml version=\"1.0\"?>\n<gexf>\n", "GEXF"},
  }));
  CHECK_THROWS_WITH(read_bytes(text, edges), ContainsSubstring(cause));
}

TEST_CASE("adjacency lists, symmetric matrices and bipartite graphs give their edges") {
  const std::string edge_list = "1 2\n1 3\n1 4\n3 4\n";
  CHECK(graph_in("#/usr/bin/x\n# GMT\n1 2 3 4\n2 1\n3 1 4\n4 1 3\n") == graph_in(edge_list));
  CHECK(graph_in("1: 2 3\n4: 1 3\n", with({{"corpus-format", "edges"}, {"adjacency", "true"}})) ==
        graph_in(edge_list));
  const Options directed = with({{"corpus-format", "edges"}, {"directed", "true"}});
  CHECK(graph_in("%%MatrixMarket matrix coordinate pattern symmetric\n2 2 1\n2 1\n", directed) ==
        graph_in("1 2\n2 1\n", directed));
  const auto apart = graph_in("left:1 right:1\nleft:2 right:3\n");
  CHECK(graph_in("% bip unweighted\n1 1\n2 3\n") == apart);
  CHECK(graph_in("%%MatrixMarket matrix coordinate pattern general\n2 3 2\n1 1\n2 3\n") == apart);
  CHECK(graph_in("1 1\n2 3\n", with({{"corpus-format", "edges"}, {"bipartite", "true"}})) == apart);
}

TEST_CASE("a header is told from data, or a flag says which it is") {
  CHECK(graph_in("follower,followee\nann,bob\nbob,cy\n") == graph_in("ann bob\nbob cy\n"));
  CHECK(graph_in("fan,star\nann,bob\n", with({{"corpus-format", "edges"}, {"header", "true"}})) ==
        graph_in("ann bob\n"));
  CHECK(read_bytes("source,target\nann,bob\n",
                   with({{"corpus-format", "edges"}, {"header", "false"}}))
            .vocabulary_size() == 4);
  const std::string log = "who,what\nann,tea\nann,jam\n";
  CHECK_THROWS_WITH(read_bytes(log, by_number), ContainsSubstring("--header or --no-header"));
  Options told = by_number;
  CHECK(read_bytes(log, (told.header = true, told)).tokens() == 2);
  CHECK(read_bytes(log, (told.header = false, told)).tokens() == 3);
  CHECK(text_of(read_bytes("User_ID,productName\nann,tea\nann,jam\n", by_number)) == "tea jam\n");
}

TEST_CASE("labels beside edges are no part of the graph") {
  std::string ring, labels;
  for (int node = 0; node < 40; ++node) {
    ring += fmt::format("{} {}\n", node, (node + 1) % 40);
    labels += fmt::format("{} {}\n", node, node % 3);
  }
  CHECK(graph_in(tar({{"g/edges.txt", ring}, {"g/group-edges.txt", labels}})) == graph_in(ring));
  CHECK_THROWS_WITH(graph_in(tar({{"g/x.txt", ring}, {"g/y.txt", labels}})),
                    ContainsSubstring("g/y.txt in") && ContainsSubstring("table of labels"));
}

TEST_CASE("the column that is plainly the text is read") {
  const std::string bytes = GENERATE(
      "id,text,tag\n1,the cat sat on it,x\n2,a dog ran to me\n3,birds sing in a tree,y\n",
      "id, text, date\n1, the cat sat on it, 2024-01-01\n2, a dog ran to me, 2024-01-02\n3, birds "
      "sing in a tree, 2024-01-03\n",
      "```csv\nid,review\n1,the cat sat on it\n2,a dog ran to me\n3,birds sing in a tree\n```\n",
      "ham\tthe cat sat on it\nspam\ta dog ran to me\nham\tbirds sing in a tree\n",
      "text\nthe cat sat on it\n\"a dog ran to me\"\nbirds sing in a tree\n",
      "```json\n{\"n\": 1, \"said\": {\"en\": \"the cat sat on it\"}}\n{\"said\": {\"en\": \"a dog "
      "ran to me\"}}\n{\"said\": {\"en\": \"birds sing in a tree\"}}\n```\n");
  CAPTURE(bytes);
  CHECK(text_of(read_bytes(bytes)) == "the cat sat on it\na dog ran to me\nbirds sing in a tree\n");
}

TEST_CASE("a malformed row stops the run") {
  CHECK_THROWS_WITH(read_bytes("1,a\n1,b\n1,c\n2", by_number),
                    ContainsSubstring("line 4 has 1 cell"));
  CHECK_THROWS_WITH(read_bytes("1,c\n1,\"a\n1,b\"\n", by_number),
                    ContainsSubstring("rows would be merged"));
  CHECK(read_bytes("1,\"a,5\n1,b,6\n1,c\",7\n", by_number).tokens() == 3);
  const std::string whole = tar({{"1", "a b\n"}, {"2", "c d\n"}});
  CHECK_THROWS_WITH(read_bytes(whole.substr(0, whole.find("a b") + 512)),
                    ContainsSubstring("truncated"));
}

TEST_CASE("a table may be wider than its first 64 KB") {
  std::string header = "text";
  for (int column = 0; column < 50'000; ++column) header += fmt::format(",c{}", column);
  const std::string row = "a b" + repeated(",1", 50'000) + "\n";
  CHECK(text_of(read_bytes(header + "\n" + row + row)) == "a b\na b\n");
}

TEST_CASE("events may be JSON Lines, and baskets may have commas") {
  const Options nested =
      with({{"session", "who.id"}, {"item", "clicks.sku"}, {"time", "clicks.at"}});
  MessageLog log;
  CHECK(
      text_of(read_bytes(
          R"({"who": {"id": 1}, "clicks": [{"sku": "c d", "at": 9}, {"at": 8}, {"at": 2, "sku": 7}]})"
          "\n"
          R"({"who": {"id": 1}, "clicks": {"sku": "b", "at": 5}})",
          nested, log)) == "7 b c d\n");
  CHECK_THAT(log.warnings, ContainsSubstring("1 record with no 'clicks.sku'"));
  CHECK(counts_of(read_bytes("Item 1,Item 2,Item 3\nwhole milk,jam,\njam,,\n",
                             with({{"corpus-format", "baskets"}}))) == "jam 2\nwhole milk 1\n");
}

TEST_CASE("notes above baskets are not items, however rarely items recur") {
  const std::string notes = GENERATE("", "sep=,\n", "# Exported: today\n# By: us, again\n");
  CHECK(text_of(read_bytes(notes + "#jam,tea\nrye,oats,figs\n",
                           with({{"corpus-format", "baskets"}}))) == "#jam tea\nrye oats figs\n");
}

TEST_CASE("all rows decide how times are read, however many there are") {
  Options options = with({{"session", "1"}, {"item", "2"}, {"time", "3"}, {"count-memory", "1M"}});
  const std::string log = repeated("1,a,03/04/2024\n", 30'000) + "2,c,03/13/2024\n2,b,03/04/2024\n";
  CHECK_THROWS_WITH(read_bytes(log, options), ContainsSubstring("give --date-format %m/%d/%Y"));
  options.date_format = "ms";
  options.gap = 2;
  CHECK(text_of(read_bytes("1,a,0\n1,b,1500\n1,c,4000\n", options)) == "a b\nc\n");
}

TEST_CASE("a step from a hub follows node2vec's biases") {
  // From a, the hub leads back, to a's other neighbour b, or to one of 2,000 leaves.
  std::string star = "a b\na h\nb h\n";
  for (int leaf = 0; leaf < 2000; ++leaf) star += fmt::format("h {}\n", leaf);
  const Corpus corpus = read_bytes(
      star, with({{"corpus-format", "edges"}, {"q", "1000"}, {"p", "0.5"}, {"walks", "20"}}));
  std::array<double, 3> next{};
  for (const auto& walks : segments_of(corpus)) {
    const auto is = [&](std::size_t i, const char* node) {
      return walks[i] != EncodedCorpus::line_end && corpus.word(walks[i]) == node;
    };
    for (std::size_t i = 2; i < walks.size(); ++i) {
      if (walks[i] != EncodedCorpus::line_end && is(i - 2, "a") && is(i - 1, "h"))
        ++next[is(i, "a") ? 0 : is(i, "b") ? 1 : 2];
    }
  }
  REQUIRE(next[1] > 100);
  CHECK(next[0] / next[1] == Approx(2).epsilon(0.2));
  CHECK(next[2] / next[1] == Approx(2).epsilon(0.2));
}

TEST_CASE("a wiki's variants, parameters, namespaces and other slots leave no markup") {
  const auto text_in = [](const std::string& body, const std::string& more = "") {
    return text_of(read_bytes(
        R"(<mediawiki><namespace key="14">Категория</namespace><page><title>T</title><ns>0</ns><text>)" +
        body + "</text>" + more + "</page></mediawiki>"));
  };
  CHECK(text_in("a -{zh-hans:软;zh-hant:軟;}- -{H|zh-cn:机}- -{b}-") == "a 软 b\n");
  CHECK(text_in("a {{{1|x}}} {{t|{{{2}}}}} b") == "a b\n");
  CHECK(text_in("a [[категория:X]] [[分类:Y]] b") == "a b\n");
  CHECK(text_in("a b", "<content><model>json</model><text>c</text></content>") == "a b\n");
}

}  // namespace w2v::test
