#include "emulator/faulty_kernels.hpp"

#include <cuda_runtime.h>

namespace w2v::cuda {
extern __shared__ float shared_floats[];
}

namespace w2v::emulator::kernels {

void overrun(float* x) {
  atomicAdd(x + 33 + threadIdx.x, 1);
}

void misaligned(float* x) {
  __ldg(reinterpret_cast<const uint2*>(x + 1));
}

void stale(float* x) {
  atomicAdd(x, __ldg(x));
}

void shared_overrun(float* /*x*/) {
  cuda::shared_floats[threadIdx.x + 1] = 0;
}

void split_warp(float* /*x*/) {
  if (threadIdx.x < 16) __shfl_sync(~0U, 1, 0);
}

void split_block(float* /*x*/) {
  if (threadIdx.x < 32) __syncthreads();
}

template <bool AfterWriting, bool AfterReading>
void pass_on(float* x) {
  float value = threadIdx.x;
  for (int turn = 0; turn < 2; ++turn) {
    cuda::shared_floats[threadIdx.x] = value;
    if (AfterWriting) __syncthreads();
    value = cuda::shared_floats[threadIdx.x ^ 32];
    if (AfterReading) __syncthreads();
  }
  __stcg(x + threadIdx.x, value);
}
template void pass_on<true, true>(float*);
template void pass_on<false, true>(float*);
template void pass_on<true, false>(float*);

template <bool WithBarrier, unsigned Distance>
void pass_in_warp(float* x) {
  cuda::shared_floats[threadIdx.x] = 1;
  if (WithBarrier) __syncwarp();
  __stcg(x + threadIdx.x, cuda::shared_floats[threadIdx.x ^ Distance]);
}
template void pass_in_warp<true, 1>(float*);
template void pass_in_warp<false, 1>(float*);
template void pass_in_warp<true, 32>(float*);

void vector_add(float* x) {
  atomicAdd(reinterpret_cast<float4*>(x), {1, 1, 1, 1});
}

template <bool Atomically>
void count_threads(float* x) {
  if (Atomically) {
    atomicAdd(x, 1);
  } else {
    __stcg(x, __ldcg(x) + 1);
  }
}
template void count_threads<true>(float*);
template void count_threads<false>(float*);

void strided_add(float* x) {
  const float value = __shfl_xor_sync(~0U, __ldcg(x + threadIdx.x), 1);
  __syncthreads();
  atomicAdd(x + 2 * threadIdx.x, value);
}

}  // namespace w2v::emulator::kernels
