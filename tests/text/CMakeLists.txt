w2v_tests(text
  SOURCES
    languages_test.cpp
    splitting_test.cpp
    tokenizer_test.cpp
  LINK w2v_test_texts w2v)

w2v_fuzz_targets(tokenizer)
