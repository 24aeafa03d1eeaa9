w2v_tests(backends SOURCES cpu/hot_rows_test.cpp lockstep_test.cpp LINK w2v_lockstep w2v)
add_dependencies(backends-tests w2v-emulated)
add_subdirectory(cuda)
