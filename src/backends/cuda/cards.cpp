// Finding the cards, and choosing one for a job. Training and `inspect_machine` take the same
// steps, so they reach the same verdicts.
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "backends/cuda/cards.hpp"
#include "backends/cuda/platform.hpp"
#include "backends/cuda/probe/diagnosis.hpp"
#include "backends/cuda/probe/self_test.hpp"
#include "backends/cuda/run/cuda_backend.hpp"
#include "base/option_table.hpp"
#include "base/os/threads.hpp"
#include "base/units.hpp"
#include "sgd/concurrency.hpp"

namespace w2v {
namespace cuda {
namespace {

/// A card cannot take the job, for a reason that has a verdict of its own.
struct Unfit : DeviceError {
  explicit Unfit(const Verdict& verdict) : DeviceError(verdict.text), code(verdict.code) {}
  std::string code;
};

Verdict verdict_of(const DeviceError& error) {
  const auto* unfit = dynamic_cast<const Unfit*>(&error);
  return {unfit != nullptr ? unfit->code : "error", error.what()};
}

std::vector<Evidence::Listed> list_cards() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaErrorNoDevice) return {};
  check(status, "cudaGetDeviceCount");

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

/// Opens no card: that takes time, and hundreds of megabytes on each.
Machine survey() {
  Evidence evidence{build_info(), nvidia_system()};
  if (const char* visible = std::getenv("CUDA_VISIBLE_DEVICES")) evidence.visible_devices = visible;
  try {
    W2V_CUDA(cudaDriverGetVersion(&evidence.driver_cuda));
    evidence.listed = list_cards();
  } catch (const DeviceError& error) {
    evidence.runtime_error = error.what();
  }
  return diagnose(evidence);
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

void check_dim(std::uint32_t dim) {
  if (dim <= max_dim) return;
  throw Unfit({"dim-too-large", fmt::format("a GPU takes --dim up to {}, not {}", max_dim, dim)});
}

/// Makes the card current, loads the kernel, and only then measures what memory is left.
Placement open_card(int ordinal, Card& card, const Rule& rule, const Options& options) {
  check_dim(rule.dim);
  const cudaError_t status = cudaSetDevice(ordinal);
  if (status == cudaErrorMemoryAllocation || status == cudaErrorDevicesUnavailable) {
    cudaGetLastError();
    throw Unfit(
        {"memory-held", fmt::format("other programs hold it or all of its memory (nvidia-smi "
                                    "lists them): cudaSetDevice failed with {}",
                                    cudaGetErrorName(status))});
  }
  check(status, "cudaSetDevice");

  Placement placement{ordinal, card.name, best_kernel(rule)};
  int warps_per_sm = 0;
  int sms = 0;
  W2V_CUDA(cudaOccupancyMaxActiveBlocksPerMultiprocessor(
      &warps_per_sm, placement.kernel.function, warp_lanes, placement.kernel.shared_bytes));
  W2V_CUDA(cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, ordinal));
  placement.plan.request = {
      .dim = rule.dim, .windows = std::max(1U * warps_per_sm * sms, 1U), .negative = rule.negative};

  std::size_t free = 0;
  std::size_t total = 0;
  W2V_CUDA(cudaMemGetInfo(&free, &total));
  card.free_bytes = free;
  placement.budget = {free, total, options.gpu_memory};
  return placement;
}

MemoryPlan plan_or_refuse(const MemoryRequest& request, const MemoryBudget& budget) {
  if (const auto plan = plan_memory(request, budget)) return *plan;
  throw Unfit(explain_no_room(request, budget));
}

Placement place(int ordinal, Card& card, const Job& job, const Options& options,
                std::uint64_t margin) {
  Placement placement = open_card(ordinal, card, job.objective.rule(), options);
  placement.budget.margin = margin;
  MemoryRequest request = placement.plan.request;
  request.rows = job.objective.shapes().output_rows;
  // A row that needs damping must be resident. With fewer windows in flight, fewer rows do.
  for (request.windows = windows_in_flight(job.own_tokens(), request.windows);;
       request.windows /= 2) {
    placement.damping = hot_row_damping(job.objective, request.windows);
    request.damped_rows = placement.damping.size();
    placement.plan = plan_or_refuse(request, placement.budget);
    if (request.damped_rows <= placement.plan.resident_rows()) break;
  }
  placement.plan.resident_traffic = job.objective.traffic_share(placement.plan.resident_rows());
  self_test(job.objective.rule(), placement.kernel, request.rows);
  return placement;
}

/// Not all free memory can be allocated: it may be in pieces, or another program may take some
/// first. So a plan that fails is made again, with a wider margin.
std::unique_ptr<Backend> start_on(int ordinal, Card& card, const Job& job, Weights& weights,
                                  const Options& options, Observer& observer) {
  constexpr std::uint64_t widest_margin = 16 * driver_margin;
  for (std::uint64_t margin = driver_margin;; margin *= 2) {
    try {
      return std::make_unique<CudaBackend>(job, weights, place(ordinal, card, job, options, margin),
                                           threads_or_default(options.threads), observer);
    } catch (const OutOfMemory& error) {
      if (margin == widest_margin) throw;
      observer.message(Level::info, fmt::format("{}: planning again, to leave {} free",
                                                error.what(), format_bytes(2 * margin)));
    }
  }
}

std::string join_lines(const std::vector<std::string>& reasons) {
  std::string text;
  for (const std::string& reason : reasons) text += (text.empty() ? "" : ". ") + reason;
  return text;
}

}  // namespace
}  // namespace cuda

void check_cuda_device(const Options& options) {
  const Machine machine = cuda::survey();
  std::vector<std::string> reasons;
  for (const int i : cuda::candidates(machine, options)) {
    if (machine.cards[i].verdict.ready()) return cuda::check_dim(options.dim);
    reasons.push_back(cuda::describe_verdict(machine.cards[i]));
  }
  throw DeviceError(cuda::join_lines(reasons));
}

std::unique_ptr<Backend> make_cuda_backend(const Job& job, Weights& weights, const Options& options,
                                           Observer& observer) {
  Machine machine = cuda::survey();
  std::vector<std::string> reasons;
  for (const int i : cuda::candidates(machine, options)) {
    Card& card = machine.cards[i];
    if (card.verdict.ready()) {
      if (!cuda::has_native_code(build_info(), card.compute_capability)) {
        observer.message(
            Level::warning,
            fmt::format("this w2v holds no machine code for the {}, so its first start "
                        "waits for the driver's compiler; scripts/setup avoids that",
                        card.name));
      }
      try {
        auto backend = cuda::start_on(i, card, job, weights, options, observer);
        for (const auto& reason : reasons)
          observer.message(Level::warning, "Passed over " + reason);
        return backend;
      } catch (const DeviceError& error) {
        card.verdict = cuda::verdict_of(error);
      }
    }
    reasons.push_back(cuda::describe_verdict(card));
  }
  throw DeviceError(cuda::join_lines(reasons));
}

Machine inspect_machine(std::uint64_t vocabulary, const Options& options) {
  validate(options);
  if (vocabulary == 0 || vocabulary >> 32 != 0) {
    throw UsageError("--vocab must be from 1 to 4,294,967,295");
  }
  const Rule rule = Objective::rule_for(options, Objective::contexts_in_prose(options));
  Machine machine = cuda::survey();
  for (int i = 0; i < std::ssize(machine.cards); ++i) {
    Card& card = machine.cards[i];
    if (!card.verdict.ready()) continue;
    try {
      cuda::Placement placement = cuda::open_card(i, card, rule, options);
      // Without the corpus, allow for every row being damped.
      cuda::MemoryRequest& request = placement.plan.request;
      request.rows = request.damped_rows = vocabulary;
      const cuda::MemoryPlan plan = cuda::plan_or_refuse(request, placement.budget);
      cuda::self_test(rule, placement.kernel, vocabulary);
      card.verdict.text = "trains in " + plan.describe(placement.budget);
    } catch (const DeviceError& error) {
      card.verdict = cuda::verdict_of(error);
    }
  }
  cuda::summarize(machine);
  return machine;
}

}  // namespace w2v
