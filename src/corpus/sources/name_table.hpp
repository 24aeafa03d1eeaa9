// The items of an event log, or the nodes of a graph. A name is one word, spaces and all.
#pragma once

#include "corpus/reading.hpp"
#include "corpus/word_table.hpp"

namespace w2v {

/// Whether a cell is empty, or what a database or a data frame writes for no value.
bool is_missing(std::string_view cell);

class NameTable {
 public:
  explicit NameTable(Reading& reading) : reading_(reading) {}

  /// Names that normalize alike get one id. One that is too long for a word gets none.
  std::optional<std::uint32_t> add(std::string_view name, std::uint64_t line);
  /// Reports what was wrong with the names since the last call. Throws for another encoding.
  void end_document(const Document& document);

  std::uint32_t size() const { return table_.size(); }
  /// It is padded, and lasts until `add`.
  std::string_view operator[](std::uint32_t id) const { return table_.word(id); }

 private:
  Reading& reading_;
  WordTable table_;
  TextStats stats_;
  std::uint64_t first_invalid_line_ = 0;
};

}  // namespace w2v
