// Finding the words that stand together far more often than by chance.
#pragma once

#include "corpus/count_shards.hpp"
#include "corpus/supervisor.hpp"

namespace w2v {

/// The pairs that pass `phrase_threshold`, each as one word, in byte order. The scores are
/// gensim's:
///
///     word2phrase   (count(ab) - phrase_min_count) / (count(a) count(b)) * (different words and
///     pairs) npmi          ln(P(ab) / (P(a) P(b))) / -ln P(ab)
std::vector<std::string> find_phrases(const CountShards& shards, const Options& options,
                                      Supervisor& supervisor);

bool is_connector(std::string_view word, const Options& options);

}  // namespace w2v
