// .w2v and plain safetensors. A .w2v's checksums are compared last, so they hide no code.
#include "fuzz.hpp"
#include "model/formats/native.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace w2v;
  fuzz::attempt(data, size, [](const Source& file) {
    fuzz::use(fuzz::is_finite(read_safetensors(file).vectors));
  });
  fuzz::attempt(data, size, [](const Source& file) {
    fuzz::use(is_native(file));
    const Model model = make_model(read_native(file, false));
    fuzz::use(fuzz::is_finite(model.vectors()));
    fuzz::require(model.most_similar(model.word(0)).size() < model.size(), "a word is left out");
  });
  return 0;
}
