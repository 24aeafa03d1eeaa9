#include "backends/cuda/probe/survey.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>

#include "backends/cuda/platform.hpp"
#include "backends/cuda/probe/diagnosis.hpp"
#include "backends/cuda/run/runtime.hpp"

namespace w2v::cuda {
namespace {

/// The process in which CUDA started. A forked child inherits it.
std::atomic<std::int64_t> cuda_process = 0;

std::vector<Evidence::Listed> list_cards() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaErrorNoDevice) return {};
  check(status, "cudaGetDeviceCount");
  cuda_process = process_id();

  std::vector<Evidence::Listed> listed;
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    cudaDeviceProp device{};
    W2V_CUDA(cudaGetDeviceProperties(&device, ordinal));
    auto& [card, pci_address] = listed.emplace_back();
    card.name = device.name;
    card.device = fmt::format("cuda:{}", ordinal);
    card.compute_capability = 10 * device.major + device.minor;
    card.total_bytes = device.totalGlobalMem;
    pci_address = fmt::format("{:04x}:{:02x}:{:02x}.0", device.pciDomainID, device.pciBusID,
                              device.pciDeviceID);
  }
  return listed;
}

/// The indices of the cards that `options.device` allows. The runtime's ordinals are these too.
std::vector<int> candidates(const Machine& machine, const Options& options) {
  if (machine.cards.empty()) throw NoDevice(machine.verdict.text);
  const bool numbered = options.device.starts_with("cuda:");
  const int wanted = numbered ? std::stoi(options.device.substr(5)) : 0;
  const int listed = std::count_if(machine.cards.begin(), machine.cards.end(),
                                   [](const Card& card) { return !card.device.empty(); });
  if (numbered && listed > 0 && wanted >= listed) {
    throw DeviceError(fmt::format("there is no {}: CUDA lists {} card{} (see w2v doctor)",
                                  options.device, listed, listed == 1 ? "" : "s"));
  }
  std::vector<int> indices;
  for (int i = 0; i < std::ssize(machine.cards); ++i) {
    if (!numbered || listed == 0 || i == wanted) indices.push_back(i);
  }
  return indices;
}

}  // namespace

Verdict verdict_of(const DeviceError& error) {
  const auto* unfit = dynamic_cast<const Unfit*>(&error);
  return {unfit != nullptr ? unfit->code : "error", error.what()};
}

Machine survey() {
  Evidence evidence{build_info(), nvidia_system()};
  if (const char* visible = std::getenv("CUDA_VISIBLE_DEVICES")) evidence.visible_devices = visible;
  // In such a child any call to CUDA may hang.
  evidence.is_forked = cuda_process != 0 && cuda_process != process_id();
  if (evidence.is_forked) return diagnose(evidence);
  try {
    W2V_CUDA(cudaDriverGetVersion(&evidence.driver_cuda));
    evidence.listed = list_cards();
  } catch (const DeviceError& error) {
    evidence.runtime_error = error.what();
  }
  return diagnose(evidence);
}

void open_card(int ordinal) {
  const cudaError_t status = cudaSetDevice(ordinal);
  if (status == cudaErrorMemoryAllocation || status == cudaErrorDevicesUnavailable) {
    cudaGetLastError();
    throw Unfit(
        {"memory-held", fmt::format("other programs hold it or all of its memory (nvidia-smi "
                                    "lists them): cudaSetDevice failed with {}",
                                    cudaGetErrorName(status))});
  }
  check(status, "cudaSetDevice");
}

MemoryBudget measure_memory(Card& card, const Options& options) {
  std::size_t free = 0;
  std::size_t total = 0;
  W2V_CUDA(cudaMemGetInfo(&free, &total));
  card.free_bytes = free;
  return {free, total, options.gpu_memory};
}

void use_first_card(Machine& machine, const Options& options, Observer& observer,
                    const std::function<void(int, Card&)>& use) {
  std::vector<std::string> reasons;
  for (const int i : candidates(machine, options)) {
    Card& card = machine.cards[i];
    if (card.verdict.ready()) {
      try {
        use(i, card);
        for (const auto& reason : reasons)
          observer.message(Level::warning, "Passed over " + reason);
        return;
      } catch (const DeviceFault& fault) {
        card.verdict = verdict_of(fault);
        throw DeviceFault(describe_verdict(card));
      } catch (const DeviceError& error) {
        card.verdict = verdict_of(error);
      }
    }
    reasons.push_back(describe_verdict(card));
  }
  throw DeviceError(fmt::to_string(fmt::join(reasons, ". ")));
}

}  // namespace w2v::cuda
