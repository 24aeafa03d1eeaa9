add_library(w2v_conformance OBJECT gpu_test.cpp trial.cpp ../reference/block_reference.cpp ../reference/reference.cpp)
target_link_libraries(w2v_conformance PUBLIC w2v_test_support)
target_compile_options(w2v_conformance PRIVATE -O1)

w2v_tests(conformance
  SOURCES block_reference_test.cpp cpu_test.cpp reference_test.cpp
  LINK w2v_conformance w2v PkgConfig::highway)
if(w2v_with_cuda)
  target_sources(conformance-tests PRIVATE curand_test.cpp)
  target_link_libraries(conformance-tests PRIVATE CUDA::toolkit)
endif()

w2v_tests(emulated-conformance LINK w2v_conformance w2v_emulated)
