#include "io/foreign.hpp"

#include <algorithm>
#include <array>

namespace w2v {

const ForeignFormat* ForeignFormat::of(std::string_view head) {
  using namespace std::string_view_literals;
  static constexpr auto formats = std::to_array<ForeignFormat>({
      {"Rar!\x1a\x07", "a RAR archive", true},
      {"\x1f\x9d", "a .Z archive", true},
      {"%PDF-", "a PDF document", true},
      {"{\\rtf1", "an RTF document", true},
      {"\xd0\xcf\x11\xe0", "an office document", true},
      {"PAR1\x15", "a Parquet table", true},
      {"ARROW1\0"sv, "an Arrow or Feather table", true},
      {"Obj\x01", "an Avro table", true},
      {"SQLite format 3\0"sv, "an SQLite database", true},
      {"\x89HDF\r\n", "an HDF5 file", true},
      {"MATLAB 5.0 MAT", "a MATLAB file", true},
      {"X\n\0\0\0"sv, "an R object", true},
      {"RDX3\nX\n\0"sv, "an R workspace", true},
      {"\xac\xed\0\x05"sv, "a serialized Java object", true},
      {"GGUF\x03", "a GGUF model", true},
      {"FiFu\0"sv, "a finalfusion model", true},
      {"\x89PNG", "a PNG image", false},
      {"\xff\xd8\xff", "a JPEG image", false},
      {"\177ELF", "a program", false},
  });
  const auto found = std::ranges::find_if(
      formats, [&](const ForeignFormat& format) { return head.starts_with(format.signature); });
  return found != formats.end() ? &*found : nullptr;
}

}  // namespace w2v
