// For formats that have a record on each line.
#pragma once

#include "corpus/sources/record_source.hpp"

namespace w2v {

/// Its chunks are whole lines, each with a line feed.
class LineSource final : public RecordSource {
 public:
  /// How many bytes past the end of a chunk can be read.
  static constexpr std::size_t padding = 64;

  LineSource(const SourceInput& input, Extractor extractor);

  bool next(Chunk& chunk) override;
  Extractor extractor() const override { return extractor_; }

 private:
  SourceInput input_;
  Extractor extractor_;
  bool has_line_feeds_;
  Chunk next_;  // its text is the start of a line
};

/// Calls `visit(line, number)`. A line has no line end.
template <class Visit>
void for_each_line(const Chunk& chunk, Visit visit) {
  std::uint64_t number = chunk.line;
  for (std::string_view rest = chunk.text; !rest.empty(); ++number) {
    std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    if (line.ends_with('\r')) line.remove_suffix(1);
    if (line.starts_with("\xef\xbb\xbf")) line.remove_prefix(3);  // where files were joined
    visit(line, number);
  }
}

}  // namespace w2v
