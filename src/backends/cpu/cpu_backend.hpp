// The CPU back end. The threads that build batches train them, in place in the host's tables.
#pragma once

#include "sgd/backend.hpp"

namespace w2v {

std::unique_ptr<Backend> make_cpu_backend(const Job& job, Weights& weights, unsigned threads);

}  // namespace w2v
