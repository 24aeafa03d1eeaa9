#include "backends/cuda/run/runtime.hpp"

#include <fmt/format.h>

namespace w2v::cuda {

void check(cudaError_t status, std::string_view call) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // clears it, so that no later call is blamed
  const std::string text = fmt::format("{} failed with {} ({})", call.substr(0, call.find('(')),
                                       cudaGetErrorName(status), cudaGetErrorString(status));
  if (status == cudaErrorMemoryAllocation) throw OutOfMemory(text);
  throw DeviceError(text);
}

Event::Event() {
  cudaEvent_t event = nullptr;
  W2V_CUDA(cudaEventCreateWithFlags(&event, cudaEventBlockingSync));
  event_.reset(event);
}

void Event::wait() const {
  W2V_CUDA(cudaEventSynchronize(get()));
}

double Event::seconds_since(const Event& earlier) const {
  float milliseconds = 0;
  W2V_CUDA(cudaEventElapsedTime(&milliseconds, earlier.get(), get()));
  return milliseconds / 1000.0;
}

Stream::Stream() {
  cudaStream_t stream = nullptr;
  W2V_CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  stream_.reset(stream);
}

Stream::~Stream() {
  if (cudaStreamSynchronize(get()) != cudaSuccess) cudaGetLastError();
}

void Stream::wait() const {
  W2V_CUDA(cudaStreamSynchronize(get()));
}

void Stream::record(const Event& event) const {
  W2V_CUDA(cudaEventRecord(event.get(), get()));
}

void Stream::follow(const Event& event) const {
  W2V_CUDA(cudaStreamWaitEvent(get(), event.get(), 0));
}

void Stream::copy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) const {
  if (bytes > 0) W2V_CUDA(cudaMemcpyAsync(to, from, bytes, kind, get()));
}

void Stream::zero(void* device, std::size_t bytes) const {
  W2V_CUDA(cudaMemsetAsync(device, 0, bytes, get()));
}

}  // namespace w2v::cuda
