# What needs no CUDA is in every build.
set(kernels skipgram.cpp subwords.cpp)
list(TRANSFORM kernels PREPEND ${PROJECT_SOURCE_DIR}/kernels/cpu/)
w2v_component(backends
  SOURCES
    cpu/cpu_backend.cpp
    cpu/hot_rows.cpp
    cpu/rounds.cpp
    cpu/shared_rows.cpp
    cuda/memory/memory_plan.cpp
    cuda/memory/page_map.cpp
    cuda/memory/search_plan.cpp
    cuda/probe/diagnosis.cpp
    select.cpp
    ${kernels}
  LINK PkgConfig::highway)
w2v_simd_sources(${kernels})
