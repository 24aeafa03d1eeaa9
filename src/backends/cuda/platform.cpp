#include "backends/cuda/platform.hpp"

#include <array>

namespace w2v {

BuildInfo build_info() {
  return {W2V_VERSION, W2V_CUDA_VERSION, {W2V_CUDA_ARCHITECTURES}};
}

NvidiaSystem cuda::nvidia_system() {
  return read_nvidia_system("/");
}

void* cuda::cublas_function(const char* name) {
  const std::string version = W2V_CUDA_VERSION;
  const std::string library = "libcublas.so." + version.substr(0, version.find('.'));
  // The toolkit's own folder is often not on the loader's path, and pip's never is.
  const std::filesystem::path pip = python_packages() / "nvidia/cublas/lib";
  for (const auto& folder : std::array<std::filesystem::path, 3>{"", W2V_CUDA_LIBRARY_DIR, pip}) {
    if (void* function = library_symbol(folder / library, name)) return function;
  }
  return nullptr;
}

}  // namespace w2v
