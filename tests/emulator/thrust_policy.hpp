// Makes `thrust::cuda::par_nosync.on(stream)` run on Thrust's host system.
#pragma once

#include <thrust/execution_policy.h>

// Not cuda_runtime.h: Thrust may have included parts of the real one.
#include "emulator/library.hpp"

#ifndef __host__
#define __host__
#define __device__
#endif

namespace thrust::cuda {

struct par_nosync_t {
  static auto on(CUstream_st* stream) {
    w2v::emulator::enter_library(stream);
    return thrust::host;
  }
};
constexpr par_nosync_t par_nosync;

}  // namespace thrust::cuda
