w2v_tests(corpus
  SOURCES
    corpus_test.cpp
    encoded_corpus_test.cpp
  LINK w2v_test_texts w2v)
