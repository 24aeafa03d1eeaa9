// A corpus in the making: what files and lists of tokens both pass through.
#pragma once

#include "corpus/corpus_data.hpp"
#include "corpus/count_shards.hpp"
#include "corpus/diagnostics.hpp"
#include "corpus/supervisor.hpp"
#include "w2v/corpus.hpp"

namespace w2v {

struct Reading {
  /// `sources` are the files to read, if any. Throws UsageError for senseless options.
  Reading(const Options& settings, std::vector<std::filesystem::path> sources, std::string subject,
          Observer& observer);

  /// Chooses the vocabulary and encodes the text, once the shards are complete.
  Corpus finish();

  const Options options;
  const std::vector<std::filesystem::path> files;
  const MemoryPlan plan;
  CountShards shards;
  CorpusDiagnostics diagnostics;
  Supervisor supervisor;
};

/// Completes the shards from `reading.files`, which are tokenized `chunk_size` bytes at a time.
void read_files(Reading& reading, std::size_t chunk_size = 256 << 10);

}  // namespace w2v
