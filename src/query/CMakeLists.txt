set(cosine_kernel ${PROJECT_SOURCE_DIR}/kernels/cpu/cosine.cpp)
set_source_files_properties(${cosine_kernel} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
set(packed_kernel ${PROJECT_SOURCE_DIR}/kernels/cpu/cosine_packed.cpp)
w2v_simd_sources(${packed_kernel})

w2v_component(query
  SOURCES
    columns.cpp
    evaluate.cpp
    lookup.cpp
    neighbours.cpp
    questions.cpp
    search.cpp
    sheet.cpp
    ${cosine_kernel}
    ${packed_kernel}
  LINK PkgConfig::highway)
