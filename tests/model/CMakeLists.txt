w2v_tests(model
  SOURCES
    foreign_test.cpp
    native_test.cpp
    reading_test.cpp
    round_trip_test.cpp
    saving_test.cpp
  LINK w2v_test_texts w2v)

w2v_fuzz_targets(binary fasttext npy questions safetensors text)
