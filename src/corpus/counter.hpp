// One thread's share of a CountShards.
#pragma once

#include <vector>

#include "corpus/count_shards.hpp"
#include "corpus/packed_ids.hpp"
#include "corpus/word_table.hpp"

namespace w2v {

class Counter {
 public:
  Counter(CountShards& shards, const MemoryPlan& plan)
      : shards_(shards), table_bytes_(plan.table_bytes) {}

  /// Says where in the corpus the next tokens belong.
  void move_to(std::uint64_t file, std::uint64_t chunk);
  /// Takes a few hundred tokens at most: memory is checked only between calls.
  void add(Tokens tokens);
  /// Counts a padded word that the stored text does not have.
  void add_unseen(std::string_view word, std::uint64_t count);
  /// Hands all that it has to the shards, and gives up its table.
  void end_segment();

 private:
  void end_passage();

  CountShards& shards_;
  std::uint64_t table_bytes_;
  WordTable table_;
  std::vector<WordKey> keys_;
  Segment segment_;
  Passage passage_;
  std::vector<packed::Unit> units_;  // the passage's, and room for more
  std::size_t units_used_ = 0;
  std::ptrdiff_t line_start_ = 0;  // among the tokens of the next call
  LineCensus lines_;
};

}  // namespace w2v
