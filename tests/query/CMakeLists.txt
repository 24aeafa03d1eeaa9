w2v_tests(query
  SOURCES
    evaluate_test.cpp
    queries_test.cpp
    search_test.cpp
  LINK w2v PkgConfig::highway)
