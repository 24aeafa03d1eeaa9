#include "support/archives.hpp"
#include "support/texts.hpp"

namespace w2v::test {
namespace {

template <class Char>
std::string code_unit_bytes(std::basic_string_view<Char> units, bool big_endian) {
  std::string bytes;
  for (const Char unit : units) {
    for (std::size_t i = 0; i < sizeof unit; ++i) {
      bytes += static_cast<char>(unit >> 8 * (big_endian ? sizeof unit - 1 - i : i));
    }
  }
  return bytes;
}

Options in_encoding(const char* encoding) {
  return {.encoding = encoding, .min_count = 1};
}

}  // namespace

TEST_CASE("a byte-order mark gives the encoding") {
  const bool big_endian = GENERATE(false, true);
  const std::string utf16 = code_unit_bytes<char16_t>(u"\ufeffcafé 😀 猫\r\n", big_endian);
  const std::string utf32 = code_unit_bytes<char32_t>(U"\ufeffcafé 😀 猫\r\n", big_endian);
  for (const std::string& bytes : {utf16, utf32, gzip(utf16), zip({{"a.txt", utf16}})}) {
    CHECK(text_of(read_bytes(bytes)) == "café 😀 猫\n");
  }
  CHECK(text_of(read_bytes(utf16, in_encoding("WINDOWS-1252"))) == "café 😀 猫\n");
  CHECK(counts_of(read_bytes(repeated(utf16, 30'000))) == "café 30000\n猫 30000\n😀 30000\n");
}

TEST_CASE("UTF-16 with no mark needs to be named") {
  const std::string bytes = code_unit_bytes<char16_t>(u"one two", false);
  CHECK_THROWS_WITH(read_bytes(bytes),
                    ContainsSubstring("--encoding") && ContainsSubstring("UTF-16LE"));
  CHECK(text_of(read_bytes(bytes, in_encoding("UTF-16LE"))) == "one two\n");
}

TEST_CASE("damaged UTF-16 loses only what is damaged") {
  const std::string line = code_unit_bytes<char16_t>(u"a b\n", false);
  const std::string lone_surrogate("\x00\xd8", 2);
  MessageLog log;
  const Corpus corpus =
      read_bytes("\xff\xfe" + line + lone_surrogate + repeated(line, 2000) + "z", keep_all(), log);
  CHECK(counts_of(corpus) == "b 2001\na 2000\n\ufffd 1\n\ufffda 1\n");
  CHECK_THAT(log.warnings,
             ContainsSubstring("2 invalid bytes with U+FFFD, the first at line 2 of"));
}

TEST_CASE("a few invalid bytes are replaced, with their count and first place") {
  const std::string filler = repeated("a b\n", 100'000);
  const Tokenize mode = GENERATE(Tokenize::whitespace, Tokenize::words);
  MessageLog log;
  const Corpus corpus =
      read_bytes(filler + "na\xefve\n" + filler + "\xff\xfe", keep_all(mode), log);
  CHECK(counts_of(corpus) == "a 200000\nb 200000\nna\ufffdve 1\n\ufffd\ufffd 1\n");
  CHECK_THAT(log.warnings, ContainsSubstring("replaced 3 invalid bytes"));
  CHECK_THAT(log.warnings, ContainsSubstring("line 100001 (byte offset 400002) of "));
}

TEST_CASE("a file with over one invalid token in a thousand is refused") {
  CHECK(read_bytes("\xe9 " + repeated("a ", 999)).tokens() == 1000);
  const std::string bad = "\xe9 " + repeated("a ", 998);
  CHECK_THROWS_WITH(read_bytes(bad), ContainsSubstring("corpus.dat is not in UTF-8: 1 of 999"));
  // Each file answers for itself, however much clean text comes with it.
  CHECK_THROWS_WITH(read_bytes(zip({{"good", repeated("a ", 9999)}, {"bad", bad}})),
                    ContainsSubstring("bad in "));
}

TEST_CASE("other encodings are refused until they are named") {
  const auto [encoding, bytes, text] = GENERATE(table<const char*, std::string, std::string>({
      {"WINDOWS-1252", "caf\xe9 \x80 x\xa0y\n", "café € x y\n"},
      {"SHIFT_JIS", "\x94\x4c\x81\x40\x82\xcd \x95\x5c\n", "猫 は 表\n"},
  }));
  CHECK_THROWS_WITH(read_bytes(bytes), ContainsSubstring("--encoding"));
  CHECK_THROWS_WITH(read_bytes(repeated(bytes, 50'000)), ContainsSubstring("--encoding"));
  CHECK((text_of(read_bytes(repeated(bytes, 50'000), in_encoding(encoding))) ==
         repeated(text, 50'000)));
  CHECK_THROWS_WITH(read_bytes(bytes, in_encoding("ASCII")), ContainsSubstring("is not in ASCII"));
}

TEST_CASE("a converter's last character is not lost") {
  // Windows-1258 holds each letter back, in case an accent follows.
  CHECK(text_of(read_bytes("ca", in_encoding("WINDOWS-1258"))) == "ca\n");
}

TEST_CASE("an unknown encoding is wrong usage") {
  CHECK_THROWS_AS(read_bytes("a", in_encoding("klingon")), UsageError);
}

}  // namespace w2v::test
