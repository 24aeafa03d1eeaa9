// Streams, events, copies and launches. Work runs as late as CUDA allows, which is when something
// waits for it, so a missing wait gives a wrong answer.
#include <deque>

#include "backends/cuda/probe/diagnosis.hpp"
#include "emulator/library.hpp"
#include "emulator/state.hpp"

namespace w2v::emulator {

struct Queue {
  std::deque<std::function<void()>> pending;
  std::uint64_t done = 0;

  std::uint64_t end() const { return done + pending.size(); }

  void run_until(std::uint64_t goal) {
    while (done < goal) {
      const std::function<void()> work = std::move(pending.front());
      pending.pop_front();
      ++done;
      if (state().sticky_error == cudaSuccess) work();
    }
  }
};

/// One recording of an event: a place in a stream, and the time at which it was passed.
struct Mark {
  std::weak_ptr<Queue> queue;
  std::uint64_t place = 0;
  double time = -1;

  void reach() const {
    if (const auto alive = queue.lock()) alive->run_until(place);
  }
};

}  // namespace w2v::emulator

using namespace w2v::emulator;

struct CUstream_st {
  int card;
  std::shared_ptr<Queue> queue = std::make_shared<Queue>();
};

struct CUevent_st {
  int card;
  std::shared_ptr<Mark> mark;  // the latest recording
};

namespace w2v::emulator {
namespace {

constexpr std::size_t shared_bytes_per_block = 48 << 10;

template <class Handle>
cudaError_t create_handle(const char* name, Handle** handle) {
  return runtime_call(name, [&] {
    *handle = new Handle{current_card()};
    ++counters().live_resources;
    return cudaSuccess;
  });
}

template <class Handle>
cudaError_t destroy_handle(const char* name, Handle* handle) {
  const auto body = [&] {
    // CUDA would return at once and let the work run on, whatever becomes of its memory.
    if constexpr (requires { handle->queue; }) {
      if (!handle->queue->pending.empty() && state().sticky_error == cudaSuccess) {
        counters().fault = "a stream was destroyed with work pending";
      }
    }
    delete handle;
    --counters().live_resources;
    return cudaSuccess;
  };
  return runtime_call(name, body, Call::releases);
}

/// The emulator cannot know a kernel's registers. It takes the 168 that the compiler gives the fast
/// kernel at the default settings.
unsigned blocks_per_sm(const Profile& card, unsigned threads, std::size_t shared_bytes) {
  const unsigned by_registers = 65536 / (168 * threads);
  const std::size_t by_shared = card.shared_bytes_per_sm / std::max<std::size_t>(shared_bytes, 1);
  return std::min<std::size_t>({32, by_registers, by_shared});
}

bool has_kernel_image(const Profile& card) {
  return cuda::has_native_code(build_info(), card.compute) ||
         card.compute > build_info().architectures.back();
}

}  // namespace

cudaError_t enqueue(cudaStream_t stream, std::function<void()> work) {
  if (stream == nullptr) return cudaErrorInvalidResourceHandle;  // no default stream is emulated
  stream->queue->pending.push_back(std::move(work));
  return cudaSuccess;
}

cudaError_t occupancy(int* blocks, int block_threads, std::size_t shared_bytes) {
  return runtime_call("cudaOccupancyMaxActiveBlocksPerMultiprocessor", [&] {
    const Profile& card = state().setup.cards[current_card()];
    if (!has_kernel_image(card)) return cudaErrorNoKernelImageForDevice;
    *blocks = static_cast<int>(blocks_per_sm(card, block_threads, shared_bytes));
    return cudaSuccess;
  });
}

cudaError_t launch(std::function<void()> thread, dim3 grid, dim3 block, std::size_t shared_bytes,
                   cudaStream_t stream) {
  return runtime_call("cudaLaunchKernel", [&] {
    const Profile& card = state().setup.cards[current_card()];
    if (!has_kernel_image(card)) return cudaErrorNoKernelImageForDevice;
    if (stream == nullptr || stream->card != current_card()) return cudaErrorInvalidResourceHandle;
    if (shared_bytes > shared_bytes_per_block) return cudaErrorInvalidValue;
    if (grid.x == 0 || grid.x >> 31 != 0 || block.x == 0 || block.x > 1024 || block.x % 32 != 0) {
      return cudaErrorInvalidConfiguration;
    }
    const unsigned resident = std::max(1U, blocks_per_sm(card, block.x, shared_bytes)) * card.sms;
    return enqueue(stream, [=, thread = std::move(thread)] {
      const std::uint64_t before = counters().shuffles;
      run_grid(thread, grid.x, block.x, shared_bytes, resident);
      const double seconds = (counters().shuffles - before) * state().setup.seconds_per_shuffle;
      counters().launch_seconds.push_back(seconds);
      state().clock += seconds;
    });
  });
}

void enter_library(cudaStream_t stream) {
  // Thrust looks at the thread's last error after each launch, whoever caused it.
  const cudaError_t stale = cudaGetLastError();
  const cudaError_t status = runtime_call("Thrust", [&] {
    stream->queue->run_until(stream->queue->end());
    return stale;
  });
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorName(status));
}

}  // namespace w2v::emulator

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned /*flags*/) {
  return create_handle(__func__, stream);
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return destroy_handle(__func__, stream);
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned /*flags*/) {
  return create_handle(__func__, event);
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return destroy_handle(__func__, event);
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return runtime_call(__func__, [&] {
    stream->queue->run_until(stream->queue->end());
    return cudaSuccess;
  });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return runtime_call(__func__, [&] {
    if (event->card != stream->card) return cudaErrorInvalidResourceHandle;
    event->mark = std::make_shared<Mark>(Mark{stream->queue, stream->queue->end() + 1});
    return enqueue(stream, [mark = event->mark] { mark->time = state().clock; });
  });
}

// It waits for the recording that is the latest now, and for nothing if there has been none.
cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned /*flags*/) {
  return runtime_call(__func__, [&] {
    return event->mark ? enqueue(stream, [mark = event->mark] { mark->reach(); }) : cudaSuccess;
  });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return runtime_call(__func__, [&] {
    if (event->mark) event->mark->reach();
    return cudaSuccess;
  });
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  return runtime_call(__func__, [&] {
    if (!start->mark || !end->mark) return cudaErrorInvalidResourceHandle;
    if (start->mark->time < 0 || end->mark->time < 0) return cudaErrorNotReady;
    *milliseconds = static_cast<float>(1000 * (end->mark->time - start->mark->time));
    return cudaSuccess;
  });
}

// A copy with pageable memory only might be synchronous, so here it is as late as any other.
cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  const auto valid = [=] {
    return (state().find(to, bytes) != nullptr) == (kind != cudaMemcpyDeviceToHost) &&
           (state().find(from, bytes) != nullptr) == (kind != cudaMemcpyHostToDevice);
  };
  return runtime_call(__func__, [&] {
    if (!valid()) return cudaErrorInvalidValue;
    if (kind == cudaMemcpyHostToDevice) counters().bytes_uploaded += bytes;
    if (kind == cudaMemcpyDeviceToHost) counters().bytes_downloaded += bytes;
    return enqueue(stream, [=] {
      if (valid()) {
        std::memcpy(to, from, bytes);
      } else {
        counters().fault = "a copy outlived its memory";
        state().sticky_error = cudaErrorIllegalAddress;
      }
    });
  });
}

cudaError_t cudaMemsetAsync(void* address, int value, std::size_t bytes, cudaStream_t stream) {
  return runtime_call(__func__, [&] {
    if (state().find(address, bytes) == nullptr) return cudaErrorInvalidValue;
    return enqueue(stream, [=] { std::memset(address, value, bytes); });
  });
}
