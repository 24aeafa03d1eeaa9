w2v_tests(model
  SOURCES
    native_test.cpp
    reading_test.cpp
    round_trip_test.cpp
    saving_test.cpp)

w2v_fuzz_targets(binary npy questions safetensors text)
