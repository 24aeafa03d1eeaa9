w2v_tests(neighbours SOURCES next_item_test.cpp save_neighbours_test.cpp)
add_dependencies(neighbours-tests w2v-emulated)
