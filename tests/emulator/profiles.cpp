// The cards, and what the operating system and the build would say on such a machine.
#include <fmt/format.h>

#include <sstream>

#include "backends/cuda/platform.hpp"
#include "emulator/state.hpp"
#include "w2v/error.hpp"

namespace w2v {

std::vector<emulator::Profile> emulator::profiles(std::string_view ids) {
  const auto mib = [](double count) { return static_cast<std::uint64_t>(count * (1 << 20)); };
  const auto gib = [&](double count) { return mib(count * 1024); };
  // clang-format off
  const std::vector<Profile> known{
    // id             name                   compute total   free       SMs  shared     PCI id  driver       CUDA
    {"gtx750ti",      "GeForce GTX 750 Ti",  50, gib(1.95), gib(1.92),   5,   64 << 10,  0x1380, "580.95.05",  13000},
    {"gtx750ti-busy", "GeForce GTX 750 Ti",  50, gib(1.95), mib(173.94), 5,   64 << 10,  0x1380, "580.95.05",  13000},
    {"gt630",         "GeForce GT 630",      21, gib(1),    gib(0.9),    2,   48 << 10,  0x0f00, "390.157",    9010},
    {"k520",          "GRID K520",           30, gib(4),    gib(3.9),    8,   48 << 10,  0x118a, "470.256.02", 11040},
    {"titanx",        "GeForce GTX TITAN X", 52, gib(12),   gib(11.8),   24,  96 << 10,  0x17c2, "535.247.01", 12020},
    {"gtx1060",       "GeForce GTX 1060",    61, gib(6),    gib(4.97),   10,  96 << 10,  0x1c03, "550.163.01", 12040},
    {"a100",          "A100",                80, gib(40),   gib(39),     108, 164 << 10, 0x20b0, "580.95.05",  13000},
    {"h100",          "H100",                90, gib(80),   gib(78.7),   132, 228 << 10, 0x2330, "580.95.05",  13000},
  };
  // clang-format on
  std::vector<Profile> cards;
  std::istringstream list{std::string(ids)};
  for (std::string id; std::getline(list, id, ',');) {
    if (id == "none") continue;
    const auto found =
        std::find_if(known.begin(), known.end(), [&](const Profile& p) { return p.id == id; });
    if (found == known.end()) throw UsageError("W2V_EMULATED_GPU: there is no profile " + id);
    cards.push_back(*found);
    cards.back().name = "Emulated " + found->name;
  }
  return cards;
}

BuildInfo build_info() {
  if (emulator::state().setup.toolkit > 12) return {W2V_VERSION, "13.0", {75, 80, 90, 100, 120}};
  return {W2V_VERSION, "12.9", {50, 60, 70, 75, 80, 90, 100, 120}};
}

NvidiaSystem cuda::nvidia_system() {
  const emulator::Setup& setup = emulator::state().setup;
  NvidiaSystem system{.wsl = setup.wsl};
  if (setup.wsl) return system;  // it shows neither the bus nor a kernel module
  for (const emulator::Profile& card : setup.cards) {
    system.cards.push_back({fmt::format("0000:{:02x}:00.0", system.cards.size() + 1), card.pci_id,
                            card.name, card.kernel_module});
  }
  if (!setup.cards.empty() && setup.cards[0].kernel_module == "nvidia") {
    system.driver_version = setup.cards[0].driver_version;
  }
  return system;
}

}  // namespace w2v
