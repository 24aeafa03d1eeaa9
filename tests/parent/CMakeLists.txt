w2v_tests(parent SOURCES released_files_test.cpp)
