w2v_tests(io
  SOURCES
    archive_test.cpp
    encoding_test.cpp
  LINK w2v_test_texts w2v)

w2v_fuzz_targets(archive)
