#include "backends/cuda/platform.hpp"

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
  // The toolkit's own folder is often not on the loader's path.
  void* function = library_symbol(library, name);
  return function != nullptr ? function : library_symbol(W2V_CUDA_LIBRARY_DIR "/" + library, name);
}

}  // namespace w2v
