// Any bytes, cut into chunks of any size, give the tokens that the plain rules give.
#include "support/plain_tokenizer.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace w2v;
  if (size < 3) return 0;
  const Tokenize mode = data[0] % 2 == 0 ? Tokenize::whitespace : Tokenize::words;
  std::string text(data + 3, data + size);
  // Mutation alone would seldom come near the limits on a token's length.
  const std::size_t filler = data[0] / 2 % 16;
  if (filler == 1) text.insert(text.size() / 2, longest_token - data[2] % 32, 'A');
  if (filler == 2) text.insert(text.size() / 2, longest_raw_token + 16 - data[2] % 32, 'A');

  const std::size_t step = (1 + data[1]) * (text.size() > 500 ? 32 : 1);
  if (test::tokenize_in_chunks(text, mode, step) != test::tokenize_plainly(text, mode))
    std::abort();
  return 0;
}
