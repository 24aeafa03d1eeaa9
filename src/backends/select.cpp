#include "backends/select.hpp"

#include "backends/cpu/cpu_backend.hpp"
#include "backends/cuda/cards.hpp"
#include "base/os/threads.hpp"

namespace w2v {

std::unique_ptr<Backend> make_backend(const Job& job, Weights& weights, const Options& options,
                                      Observer& observer, const std::string& card) {
  if (options.device != "cpu") {
    try {
      Options on_card = options;
      if (!card.empty()) on_card.device = card;
      return make_cuda_backend(job, weights, on_card, observer);
    } catch (const DeviceError& error) {
      if (options.device != "auto") throw;
      // Passing over a card is worth a warning. Having none is not.
      observer.message(
          dynamic_cast<const NoDevice*>(&error) != nullptr ? Level::info : Level::warning,
          std::string("Training on the CPU: ") + error.what());
    }
  }
  return make_cpu_backend(job, weights, threads_or_default(options.threads));
}

}  // namespace w2v
