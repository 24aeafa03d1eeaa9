// The emulator must catch the mistakes that it is there to catch.
#include "backends/cuda/gpu_run.hpp"
#include "backends/cuda/run/runtime.hpp"

namespace w2v::cuda {
extern __shared__ float shared_floats[];
}

namespace w2v::test {
namespace {

/// Runs a kernel on 64 floats, in one block. Returns the error, if any.
std::string run_kernel(void (*kernel)(float*), unsigned threads = 32, std::size_t shared = 128) {
  emulator::reset({.counts_sectors = true});
  const cuda::DeviceArray<float> memory(64);
  const cuda::Stream stream;
  float* address = memory.data();
  void* arguments[] = {&address};
  try {
    W2V_CUDA(cudaLaunchKernel(kernel, 1, threads, arguments, shared, stream.get()));
    stream.wait();
    return "";
  } catch (const DeviceError& error) {
    return error.what();
  }
}

}  // namespace

TEST_CASE("the emulator catches faulty kernels") {
  const auto overrun = [](float* x) { atomicAdd(x + 33 + threadIdx.x, 1); };
  const auto misaligned = [](float* x) { __ldg(reinterpret_cast<const uint2*>(x + 1)); };
  const auto stale = [](float* x) { atomicAdd(x, __ldg(x)); };
  const auto shared_overrun = [](float*) { cuda::shared_floats[threadIdx.x + 1] = 0; };
  const auto split_warp = [](float*) {
    if (threadIdx.x < 16) __shfl_sync(~0U, 1, 0);
  };
  const auto split_block = [](float*) {
    if (threadIdx.x < 32) __syncthreads();
  };
  CHECK_THAT(run_kernel(overrun), ContainsSubstring("thread 31: out of bounds"));
  CHECK_THAT(run_kernel(misaligned), ContainsSubstring("cudaErrorMisalignedAddress"));
  CHECK_THAT(run_kernel(stale), ContainsSubstring("__ldg of memory that the kernel writes"));
  CHECK_THAT(run_kernel(shared_overrun), ContainsSubstring("past the launch's shared memory"));
  CHECK_THAT(run_kernel(split_warp), ContainsSubstring("the warp diverged"));
  CHECK_THAT(run_kernel(split_block, 64), ContainsSubstring("the block diverged"));
  CHECK_THAT(run_kernel(stale, 2048), ContainsSubstring("cudaErrorInvalidConfiguration"));
  CHECK_THAT(run_kernel(stale, 32, 49 << 10), ContainsSubstring("cudaErrorInvalidValue"));
}

TEST_CASE("the emulator counts sectors, shuffles and barriers") {
  const auto kernel = [](float* x) {
    const float value = __shfl_xor_sync(~0U, __ldcg(x + threadIdx.x), 1);
    __syncthreads();
    atomicAdd(x + 2 * threadIdx.x, value);
  };
  REQUIRE(run_kernel(kernel).empty());
  const emulator::Counters& counters = emulator::counters();
  CHECK(counters.sectors_read == 4);
  CHECK(counters.sectors_written == 8);
  CHECK(counters.atomics == 32);
  CHECK(counters.shuffles == 1);
  CHECK(counters.barriers == 1);
}

TEST_CASE("emulated streams run only what is waited for") {
  emulator::reset();
  const float sent = 7;
  float received = 0;
  const cuda::DeviceArray<float> memory(1);
  const cuda::Event uploaded;
  const cuda::Stream up;
  const cuda::Stream down;
  up.upload(memory.data(), &sent, 1);
  up.record(uploaded);
  down.download(&received, memory.data(), 1);
  CHECK(received == 0);
  down.wait();
  CHECK(std::isnan(received));  // fresh memory is poisoned
  down.follow(uploaded);
  down.download(&received, memory.data(), 1);
  down.wait();
  CHECK(received == 7);
}

}  // namespace w2v::test
