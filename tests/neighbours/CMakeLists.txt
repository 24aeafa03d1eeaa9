w2v_tests(neighbours SOURCES save_neighbours_test.cpp)
add_dependencies(neighbours-tests w2v-emulated)
