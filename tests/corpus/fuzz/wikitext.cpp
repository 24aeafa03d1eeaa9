// Stripping never adds much, leaves what came before alone, and keeps UTF-8 whole.
#include "corpus/sources/wikitext.hpp"

#include <cstdlib>

#include "text/words.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view page(reinterpret_cast<const char*>(data), size);
  std::string text = "before\n";
  w2v::strip_wikitext(page, {}, text);
  if (!text.starts_with("before\n") || text.size() > 2 * size + 8) std::abort();
  if (w2v::is_utf8(page) && !w2v::is_utf8(text)) std::abort();
  return 0;
}
