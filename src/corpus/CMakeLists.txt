w2v_component(corpus
  SOURCES
    corpus.cpp
    counter.cpp
    diagnostics.cpp
    encoded_corpus.cpp
    packed_corpus.cpp
    sources/files.cpp
    sources/token_lists.cpp
    supervisor.cpp
    vocabulary.cpp
    word_table.cpp
  LINK PkgConfig::utf8proc PkgConfig::xxhash PkgConfig::zip)
