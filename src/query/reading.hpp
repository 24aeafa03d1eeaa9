// Reading new data as a model's own corpus was read.
#pragma once

#include "corpus/loader.hpp"
#include "w2v/model.hpp"

namespace w2v {

/// Every token counts, and is spelled as the model's are, unless `typed` says otherwise.
CorpusRequest request_for(const Model& model, CorpusFiles files, const Options& typed);

}  // namespace w2v
