add_library(w2v_conformance OBJECT gpu_test.cpp trial.cpp ../reference/reference.cpp ../reference/tree.cpp)
target_link_libraries(w2v_conformance PUBLIC w2v_test_support)
target_compile_options(w2v_conformance PRIVATE -O1)

w2v_tests(conformance
  SOURCES cpu_test.cpp reference_test.cpp
  LINK w2v_conformance w2v PkgConfig::highway)
if(w2v_with_cuda)
  target_sources(conformance-tests PRIVATE curand_test.cpp)
  target_link_libraries(conformance-tests PRIVATE CUDA::toolkit)
endif()

w2v_tests(emulated-conformance LINK w2v_conformance w2v_emulated)

# That is a GTX 750 Ti, on which all work runs late. These are the other paths and orders.
function(w2v_emulated_conformance card order tests)
  set(name "emulated-conformance: ${card}, ${order}")
  add_test(NAME ${name} COMMAND emulated-conformance-tests ${tests})
  set_tests_properties(${name} PROPERTIES TIMEOUT 600
    ENVIRONMENT "W2V_EMULATED_GPU=${card};W2V_EMULATED_ORDER=${order}")
endfunction()
w2v_emulated_conformance(h100 copies-early "[gpu]")
w2v_emulated_conformance(a100 uploads-early "[gpu]")
w2v_emulated_conformance(gtx750ti 1 "[order]")
w2v_emulated_conformance(h100 2 "[order]")
