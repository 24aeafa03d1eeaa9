// A corpus in the making: what files and lists of tokens both pass through.
#pragma once

#include "corpus/corpus_data.hpp"
#include "corpus/count_shards.hpp"
#include "corpus/diagnostics.hpp"
#include "corpus/supervisor.hpp"
#include "parent/parent.hpp"
#include "w2v/corpus.hpp"

namespace w2v {

/// For a corpus that is read on its own: with `init`, the model that its run will go on from.
std::unique_ptr<const Parent> parent_for_reading(const Options& options);

struct Reading {
  /// `sources` are the files to read, if any. Throws UsageError for senseless options.
  /// `run_parent` may be null, and must outlive it.
  Reading(const Options& settings, const Parent* run_parent,
          std::vector<std::filesystem::path> sources, std::string subject, Observer& observer);

  /// Chooses the vocabulary and encodes the text, once the shards are complete.
  Corpus finish();

  const Options options;
  const Parent* const parent;  ///< Null unless its words are to be kept.
  const std::vector<std::filesystem::path> files;
  const MemoryPlan plan;
  CountShards shards;
  CorpusDiagnostics diagnostics;
  Supervisor supervisor;
};

/// Completes the shards from `reading.files`, which are tokenized `chunk_size` bytes at a time.
void read_files(Reading& reading, std::size_t chunk_size = 256 << 10);

}  // namespace w2v
