# The emulator compiles these same lists.
set(w2v_cuda_sources
  cards.cpp
  probe/self_test.cpp
  probe/survey.cpp
  run/cuda_backend.cpp
  run/device_search.cpp
  run/device_subwords.cpp
  run/pager.cpp
  run/pipeline.cpp
  run/runtime.cpp)
set(w2v_cuda_kernels carry.cu ranking.cu skipgram.cu subwords.cu)
list(TRANSFORM w2v_cuda_sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
list(TRANSFORM w2v_cuda_kernels PREPEND ${PROJECT_SOURCE_DIR}/kernels/cuda/)
set(w2v_cuda_sources ${w2v_cuda_sources} PARENT_SCOPE)
set(w2v_cuda_kernels ${w2v_cuda_kernels} PARENT_SCOPE)

if(w2v_with_cuda)
  w2v_component(cuda SOURCES platform.cpp ${w2v_cuda_sources} ${w2v_cuda_kernels}
    LINK CUDA::cudart_static)
  set_source_files_properties(${w2v_cuda_kernels} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  set_source_files_properties(${PROJECT_SOURCE_DIR}/kernels/cuda/skipgram.cu PROPERTIES
    COMPILE_OPTIONS "-ftz=true;-prec-div=false")
  set(nvcc_options -Wno-deprecated-gpu-targets -Xfatbin=-compress-all)
  # Line numbers help a profiler or a sanitizer, but take a megabyte for each architecture.
  if(NOT w2v_cuda_architectures MATCHES ";")
    list(APPEND nvcc_options -lineinfo)
  endif()
  if(W2V_WERROR)
    list(APPEND nvcc_options --Werror=all-warnings)
  endif()
  target_compile_options(w2v_cuda PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:${nvcc_options}>")
else()
  w2v_component(cuda SOURCES platform.cpp no_cuda.cpp)
  set(w2v_cuda_version "")
endif()

list(JOIN w2v_cuda_architectures "," architectures)
set_source_files_properties(platform.cpp PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON
  COMPILE_DEFINITIONS "W2V_VERSION=\"${PROJECT_VERSION}\";W2V_CUDA_VERSION=\"${w2v_cuda_version}\";W2V_CUDA_ARCHITECTURES=${architectures};W2V_CUDA_LIBRARY_DIR=\"${CUDAToolkit_LIBRARY_DIR}\"")
