# What needs no CUDA is in every build.
set(kernel ${PROJECT_SOURCE_DIR}/kernels/cpu/skipgram.cpp)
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
    ${kernel}
  LINK PkgConfig::highway)
w2v_simd_sources(${kernel})
