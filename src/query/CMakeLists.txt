set(cosine_kernel ${PROJECT_SOURCE_DIR}/kernels/cpu/cosine.cpp)
set_source_files_properties(${cosine_kernel} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

w2v_component(query
  SOURCES
    evaluate.cpp
    lookup.cpp
    neighbours.cpp
    questions.cpp
    search.cpp
    ${cosine_kernel}
  LINK PkgConfig::highway)
