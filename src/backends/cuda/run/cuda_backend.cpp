#include "backends/cuda/run/cuda_backend.hpp"

#include <fmt/format.h>

#include "base/units.hpp"

namespace w2v::cuda {

CudaBackend::CudaBackend(const Job& job, Weights& weights, Placement placement, unsigned threads,
                         Observer& observer)
    : weights_(weights),
      placement_(std::move(placement)),
      threads_(threads),
      observer_(observer),
      pipeline_(job.objective, weights, placement_.kernel, placement_.plan, placement_.damping,
                threads) {
  if (placement_.plan.search.tile_rows == 0) return;
  MatrixView table = weights.input.view();
  table.data = pipeline_.input_table();
  try {
    search_.emplace(table, placement_.plan.search);
  } catch (const DeviceError& error) {
    give_up_device_search(error);
  }
}

std::string CudaBackend::name() const {
  return fmt::format("cuda:{}", placement_.ordinal);
}

std::string CudaBackend::description() const {
  const std::uint32_t windows = placement_.plan.request.windows;
  return fmt::format("{}, {} kernel, {} window{} in flight; {}", placement_.card_name,
                     placement_.kernel.name, format_count(windows), windows == 1 ? "" : "s",
                     placement_.plan.describe(placement_.budget));
}

void CudaBackend::make_current() const {
  W2V_CUDA(cudaSetDevice(placement_.ordinal));
}

void CudaBackend::submit(unsigned /*worker*/, BatchView batch) {
  const std::lock_guard lock(submitting_);
  if (failure_) std::rethrow_exception(failure_);
  try {
    make_current();
    host_is_current_ = false;
    pipeline_.submit(batch);
  } catch (...) {
    failure_ = std::current_exception();
    throw;
  }
}

LossSum CudaBackend::wait() {
  make_current();
  return pipeline_.wait();
}

void CudaBackend::read_rows(std::size_t count) {
  if (host_is_current_) return;
  make_current();
  pipeline_.download(count);
  host_is_current_ = count >= weights_.input.view().rows;
}

void CudaBackend::write_rows(std::size_t count) {
  make_current();
  pipeline_.upload(count);
}

std::vector<std::vector<Match>> CudaBackend::nearest(std::span<const std::uint32_t> rows,
                                                     std::size_t k) {
  if (search_) {
    try {
      make_current();
      return search_->nearest(rows, k);
    } catch (const DeviceError& error) {
      give_up_device_search(error);
    }
  }
  read_weights();
  return nearest_on_host(weights_.input.view(), rows, k, threads_);
}

void CudaBackend::give_up_device_search(const DeviceError& error) {
  search_.reset();
  placement_.plan.search = {};
  observer_.message(Level::info, fmt::format("Finding neighbours on the CPU: {}", error.what()));
}

}  // namespace w2v::cuda
