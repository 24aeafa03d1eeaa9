// Tells the user when a run that went well has made vectors of no use.
#pragma once

#include "sgd/job.hpp"
#include "w2v/model.hpp"

namespace w2v {

/// `loss` is that of the last epoch, or of as much of it as this process has seen.
void warn_if_useless(const Corpus& corpus, const Options& options, const Objective& objective,
                     MatrixView vectors, LossSum loss, Observer& observer);

}  // namespace w2v
