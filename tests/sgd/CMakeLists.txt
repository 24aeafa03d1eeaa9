w2v_tests(sgd
  SOURCES
    batch_test.cpp
    job_test.cpp)
