w2v_tests(plot
  SOURCES
    plot_test.cpp
  LINK w2v nlohmann_json::nlohmann_json)
